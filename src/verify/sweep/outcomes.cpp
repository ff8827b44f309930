#include "verify/sweep/outcomes.hpp"

#include <algorithm>

#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {

void Outcome::set_failure(Result result) {
  // Thousands of cases may fail, and a report shows only the first sample of each.
  for (Tally* tally : {&result.mismatches, &result.rejected}) {
    if (tally->count != 0) tally->sample = std::vector{tally->sample[0]};
  }
  failure = std::make_unique<Result>(std::move(result));
}

const Finding* Outcome::finding_of(const Cause* cause) const {
  const auto found = std::find_if(confirmed.begin(), confirmed.end(),
                                  [&](const Finding& finding) { return finding.cause == cause; });
  return found == confirmed.end() ? nullptr : &*found;
}

Outcome& Outcomes::add(std::string id, const CaseSpec& spec, Result result) {
  if (rule.empty() || result.error.empty()) rule = result.rule;
  if (result.passed) accepted_mismatches += result.mismatches.count;
  constexpr std::size_t most_warnings = 3;
  for (const std::string& warning : result.warnings) {
    if (warnings.size() < most_warnings) warnings.push_back(fmt::format("{}: {}", id, warning));
  }
  Outcome& outcome = cases.emplace_back(Outcome{std::move(id), spec, count_of(result.output)});
  if (result.passed) return outcome;
  if (!result.error.empty()) {
    outcome.ending = Ending::Kind::threw;
    outcome.fingerprint = fingerprint_of_message(result.error);
    errors.try_emplace(outcome.fingerprint, result.error);
    result.error = excerpt(result.error, threshold::error_excerpt);
  }
  outcome.set_failure(std::move(result));
  return outcome;
}

void Outcomes::add_declined(const std::string& reason) {
  Declined& alike = declined[fingerprint_of_message(reason)];
  if (alike.cases++ == 0) alike.reason = excerpt(reason, threshold::error_excerpt);
}

std::vector<const Outcome*> Outcomes::failures() const {
  std::vector<const Outcome*> failed;
  for (const Outcome& outcome : cases) {
    if (outcome.failure) failed.push_back(&outcome);
  }
  std::stable_sort(failed.begin(), failed.end(),
                   [](const Outcome* a, const Outcome* b) { return a->elements < b->elements; });
  return failed;
}

bool moves_data(const Cause* cause) {
  return cause != nullptr && (cause->id == "misplaced" || cause->id == "wrong-strides" ||
                              cause->id == "wrong-plane" || cause->id == "ignored-offset");
}

std::size_t fingerprint_of_message(std::string_view message) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  // Punctuation goes too, so that shapes of different ranks count as alike. A number at the end of
  // a word, as in float16, is part of the word.
  std::string words;
  bool is_in_number = false;
  bool is_in_word = false;
  for (const char c : message) {
    const bool is_text = is_letter(c) || static_cast<unsigned char>(c) > '\x7F';
    is_in_number = is_in_number ? is_text || is_digit(c) : is_digit(c) && !is_in_word;
    is_in_word = !is_in_number && (is_text || is_digit(c));
    if (is_in_word) words += c;
  }
  return std::hash<std::string>()(words) | 1;
}

std::string excerpt(const std::string& message, std::size_t length) {
  if (message.size() <= length) return message;
  // A cut inside a character would leave text that is not UTF-8.
  const auto start_of_character = [&](std::size_t at) {
    while (at > 0 && (static_cast<unsigned char>(message[at]) & 0xC0) == 0x80) --at;
    return at;
  };
  return message.substr(0, start_of_character(length - length / 3)) + " [...] " +
         message.substr(start_of_character(message.size() - length / 3));
}

}  // namespace exactops::verify
