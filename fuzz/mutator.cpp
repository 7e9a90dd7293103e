// A change of bytes seldom leaves a model that loads and reaches the rules. So most changes to a
// text replace whole words: a number by an awkward one, and a name by another of the same text.

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace onnxkit::fuzz {
namespace {

constexpr std::string_view kAwkwardNumbers =
    "0 0 1 1 -1 -1 2 -2 3 -3 4 5 7 8 11 13 64 65 255 65536 1000000 2147483647 -2147483648 "
    "4294967296 4611686018427387904 9223372036854775807 -9223372036854775807 -9223372036854775808";
constexpr std::string_view kTypeNames =
    "float double float16 bfloat16 int8 int32 int64 uint8 uint64 int4 bool string complex64";

std::vector<std::string_view> words_of(std::string_view text) {
  const auto is_in_word = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  std::vector<std::string_view> words;
  for (auto end = text.begin();;) {
    const auto begin = std::find_if(end, text.end(), is_in_word);
    if (begin == text.end()) return words;
    end = std::find_if_not(begin, text.end(), is_in_word);
    words.emplace_back(begin, end);
  }
}

// A number, a type, an operator or another name. A word is replaced by one of its own kind.
char kind_of_word(std::string_view word) {
  static const std::vector<std::string_view> types = words_of(kTypeNames);
  const auto first = static_cast<unsigned char>(word.front());
  if (std::isdigit(first) || first == '-') return '0';
  if (std::ranges::count(types, word) > 0) return 't';
  return std::isupper(first) ? 'A' : 'a';
}

void replace_a_word(std::string& text, std::mt19937& random) {
  std::vector<std::string_view> words = words_of(text);
  if (words.empty()) return;
  const auto pick = [&](const auto& list) { return list[random() % list.size()]; };
  const std::string_view old = pick(words);
  const char kind = kind_of_word(old);
  if (kind == '0') words = words_of(kAwkwardNumbers);
  if (kind == 't') words = words_of(kTypeNames);
  std::erase_if(words, [&](std::string_view word) { return kind_of_word(word) != kind; });
  std::string replacement(pick(words));
  if (kind == '0' && random() % 8 == 0) replacement += "," + std::string(old);  // A longer list.
  text.replace(old.data() - text.data(), old.size(), replacement);
}

}  // namespace
}  // namespace onnxkit::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::mt19937 random(seed);
  std::string text(data, data + size);
  const bool is_text =
      std::ranges::all_of(text, [](unsigned char c) { return std::isprint(c) || std::isspace(c); });
  if (!is_text || random() % 8 == 0) return LLVMFuzzerMutate(data, size, max_size);
  onnxkit::fuzz::replace_a_word(text, random);
  return text.copy(reinterpret_cast<char*>(data), max_size);
}
// NOLINTEND(readability-identifier-naming)
