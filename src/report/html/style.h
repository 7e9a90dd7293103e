#pragma once

namespace onnxkit::report::html {

inline constexpr const char* kStyle = R"(
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1b2230; --soft: #596273;
  --line: #e1e4ea; --bar: #3b6fd4; --pale: #b9c4d8; --good: #146c43; --notice: #935600;
  --bad: #b42332 }
@media (prefers-color-scheme: dark) {
  :root { --page: #11141a; --card: #1a1f28; --text: #e6e9ef; --soft: #9fa9ba; --line: #2d3441;
    --bar: #5d8fee; --pale: #46526a; --good: #62cf96; --notice: #eab354; --bad: #ff8791 } }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 14px/1.45 system-ui, "Segoe UI", "Liberation Sans", sans-serif }
main { max-width: 1200px; margin: auto; padding: 24px clamp(8px, 2.5vw, 28px) }
p, dl, dd, ul { margin: 0 }
ul { padding-left: 18px }
header p { color: var(--bar); font-weight: 600 }
h1 { margin: 0 0 16px; font-size: clamp(17px, 2.4vw, 23px) }
h2 { margin: 0 0 6px; font-size: 15px }
footer, .note, .label, dt, dd, th { color: var(--soft) }
footer, .note, th { font-size: 12px }
.note { margin: 4px 0 }
.good { color: var(--good) } .notice { color: var(--notice) } .bad { color: var(--bad) }
.word { white-space: nowrap }
sup { line-height: 0; font-size: 60% }
section, .verdict, .figures div { background: var(--card); border: 1px solid var(--line);
  border-radius: 8px; padding: 12px clamp(8px, 2vw, 16px) }
section, .verdict, .figures { margin-bottom: 14px; break-inside: avoid }
.verdict { border-left: 5px solid }
.verdict strong { font-size: 16px }
.verdict p { color: var(--text) }
.figures { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) }
.figures dd { font-size: 12px }
.figures .value { color: var(--text); font-size: 25px; font-weight: 650 }
.figures b { color: var(--text); white-space: nowrap }
.columns { columns: 440px 2; column-gap: 14px; orphans: 1; widows: 1 }
.columns section { display: inline-block; width: 100%; vertical-align: top }
.listing { overflow-x: auto }
.listing + .listing { margin-top: 10px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 0 3px 12px; text-align: left; font-size: 13px }
th { font-weight: 500; overflow-wrap: normal; vertical-align: bottom }
tr > :first-child { padding-left: 0 }
tr + tr td { border-top: 1px solid var(--line) }
td.text { min-width: 6.5em }
.number { text-align: right }
td.number { white-space: nowrap; width: 1% }
.chart { width: 28%; min-width: 36px }
.chart ~ .chart, .chart:has(~ .chart) { width: 24% }
.chart i { display: block; height: 9px; border-radius: 2px; background: var(--bar) }
.chart i.before, .chart i.after { height: 6px; margin: 1px 0 }
.chart i.before, .key.before { background: var(--pale) }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; font-size: 12px; margin: 4px 0 }
.key { display: inline-block; width: 14px; height: 9px; margin-right: 5px; background: var(--bar) }
.key.unproven { background: none; border: 1px solid var(--notice) }
.key.dot { width: 9px; border-radius: 50%; background: var(--text) }
.key.limit { height: 5px; background: none; border-top: 2px dashed var(--bad) }
.plot { margin: 16px 0 24px 42px }
svg { display: block; width: 100%; overflow: visible; font-size: 11px }
svg text { fill: var(--soft) }
svg line { stroke: var(--line) }
svg rect { fill: var(--bar); fill-opacity: .7 }
svg rect.unproven { fill: var(--notice); fill-opacity: .1; stroke: var(--notice); stroke-width: .7 }
svg circle { fill: var(--text); stroke: var(--card); stroke-width: .7 }
svg line.limit { stroke: var(--bad); stroke-width: 2; stroke-dasharray: 6 4 }
svg text.limit { fill: var(--bad) }
svg g:hover { opacity: .6 }
@media (min-width: 800px) { th { white-space: nowrap } }
@media (max-width: 520px) { th, td { padding-left: 6px; font-size: 12px } svg circle { r: 1.8px } }
)";

}  // namespace onnxkit::report::html
