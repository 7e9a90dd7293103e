#include "cli/completion.h"

#include <algorithm>

#include "cli/verb.h"
#include "support/strings.h"

namespace onnxkit::cli {
namespace {

using Declared = Arguments::Declared;

struct Completable {
  Declared declared;
  std::vector<std::string> choices;

  bool takes_file() const { return declared.placeholder.find("FILE") != std::string::npos; }
  bool takes_folder() const { return declared.placeholder == "DIR"; }
};

bool handler_accepts(const Declared& option, const std::string& text) {
  try {
    option.handler(text);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The words of an option's help that it accepts, unless it accepts any word. So there is no second
// list of choices to keep in step.
std::vector<std::string> choices_of(const Declared& option) {
  std::vector<std::string> choices;
  if (option.kind != Declared::Kind::kOption || handler_accepts(option, "anything")) return choices;
  std::string word;
  for (const char c : option.help + ' ') {
    if ((c >= 'a' && c <= 'z') || (!word.empty() && c >= '0' && c <= '9')) {
      word += c;
      continue;
    }
    if (!word.empty() && std::ranges::count(choices, word) == 0 && handler_accepts(option, word)) {
      choices.push_back(word);
    }
    word.clear();
  }
  return choices;
}

std::vector<Completable> completables_of(const VerbInfo& info) {
  Arguments arguments(std::string(info.name), "");
  Console console;
  console.declare(arguments);
  const std::unique_ptr<Verb> verb = info.make();
  verb->declare(arguments);
  std::vector<Completable> all;
  for (Declared declared : arguments.declared()) {
    std::vector<std::string> choices = choices_of(declared);
    declared.handler = nullptr;  // It refers to the verb.
    all.push_back({std::move(declared), std::move(choices)});
  }
  return all;
}

std::string with_spaces(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string bash_cases(const VerbInfo& verb) {
  std::vector<std::string> names;
  std::string cases;
  for (const Completable& each : completables_of(verb)) {
    if (each.declared.kind == Declared::Kind::kPath) continue;
    names.insert(names.end(), each.declared.names.begin(), each.declared.names.end());
    if (each.declared.kind == Declared::Kind::kFlag) continue;
    std::string action = strformat("words='{}'", with_spaces(each.choices));
    if (each.takes_file()) action = "return";
    if (each.takes_folder()) action = "compopt +o default -o dirnames 2>/dev/null; return";
    cases += strformat("    '{} {}') {} ;;\n", verb.name, names.back(), action);
  }
  return cases + strformat("    '{} '*) [[ $word == -* ]] || return; words='{}' ;;\n", verb.name,
                           with_spaces(names));
}

// File names are left to readline, which knows how to quote them.
std::string bash_script() {
  std::string names;
  std::string cases;
  for (const VerbInfo& verb : verbs()) {
    names += strformat("{} ", verb.name);
    cases += bash_cases(verb);
  }
  return strformat(R"(_onnxkit() {{
  local word=$2 before=$3 words=
  COMPREPLY=()
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD-2]}}
  [[ $word == = ]] && word=
  if ((COMP_CWORD == 1)); then
    words='{}completion --help --version'
  else
    case "${{COMP_WORDS[1]}} $before" in
    'completion completion') words='bash zsh' ;;
{}    esac
  fi
  compopt +o default 2>/dev/null
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _onnxkit onnxkit
)",
                   names, cases);
}

// For a part of a specification that is in single quotes.
std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("[]:\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return escaped;
}

std::string zsh_specification(const Completable& each, const std::string& name) {
  const Declared& declared = each.declared;
  const std::string help = zsh_text(declared.help);
  if (declared.kind == Declared::Kind::kPath) return strformat(":{}:_files", help);
  if (declared.kind == Declared::Kind::kFlag) return strformat("{}[{}]", name, help);
  std::string action = each.choices.empty() ? " " : '(' + with_spaces(each.choices) + ')';
  if (each.takes_file()) action = "_files";
  if (each.takes_folder()) action = "_files -/";
  return strformat("{}{}=[{}]:{}:{}", declared.repeats ? "*" : "", name, help,
                   zsh_text(declared.placeholder), action);
}

std::string zsh_script() {
  std::string names;
  std::string cases;
  for (const VerbInfo& verb : verbs()) {
    names += strformat("    '{}:{}'\n", verb.name, zsh_text(verb.summary));
    cases += strformat("  {}) _arguments", verb.name);
    for (const Completable& each : completables_of(verb)) {
      for (const std::string& name : each.declared.names) {
        cases += strformat(" \\\n    '{}'", zsh_specification(each, name));
      }
    }
    cases += " ;;\n";
  }
  return strformat(R"(#compdef onnxkit
_onnxkit() {{
  local -a verbs=(
{}    'completion:Print a completion script'
    '--help:List the verbs'
    '--version:Show the version'
  )
  if ((CURRENT == 2)); then
    _describe verb verbs
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
  completion) _arguments ':shell:(bash zsh)' ;;
{}  esac
}}
if [[ $funcstack[1] == _onnxkit ]]; then _onnxkit "$@"; else compdef _onnxkit onnxkit; fi
)",
                   names, cases);
}

}  // namespace

std::string completion_script(std::string_view shell) {
  if (shell == "bash") return bash_script();
  if (shell == "zsh") return zsh_script();
  throw UsageError("completion takes one argument, bash or zsh");
}

}  // namespace onnxkit::cli
