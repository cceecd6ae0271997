#pragma once

#include <optional>

#include "core/exact/double_double.h"
#include "core/exact/expansion.h"
#include "core/exact/filtered_double.h"
#include "core/exact/rational.h"
#include "core/exact/sign.h"

namespace hitscan {

/// Reads signs and doubles off numbers of one type, and remembers whether any was in doubt.
/// After a doubt its answers are arbitrary, and `decide` throws the work away.
template <class Number>
class Judge {
 public:
  [[nodiscard]] Sign sign(const Number& x) { return trust(x.sign()); }

  /// The sign of a - b.
  [[nodiscard]] Sign compare(const Number& a, const Number& b) { return sign(a - b); }

  /// `x` to within a relative `tolerance`. With none, the nearest double.
  [[nodiscard]] double to_double(const Number& x, double tolerance = 0) {
    return trust(x.to_double(tolerance));
  }

  [[nodiscard]] bool is_sure() const { return is_sure_; }

 private:
  template <class Answer>
  Answer trust(std::optional<Answer> answer) {
    is_sure_ &= answer.has_value();
    return answer.value_or(Answer{});
  }

  bool is_sure_ = true;
};

/// `decide`, for a question that filtered doubles have failed at or cannot answer.
template <class Question>
[[nodiscard, gnu::noinline]] auto decide_exactly(const Question& question) {
  Judge<Expansion> quick;
  auto answer = question(quick);
  if (quick.is_sure()) return answer;
  Judge<Rational> last;
  return question(last);
}

/// `decide`, for a question whose answers are to be correctly rounded.
template <class Question>
[[nodiscard]] auto decide_finely(const Question& question) {
  Judge<DoubleDouble> quick;
  auto answer = question(quick);
  return quick.is_sure() ? answer : decide_exactly(question);
}

/// Answers a question that is written once, for any type of number, with the cheapest type that
/// leaves no doubt: filtered doubles, then expansions, then rationals.
///
///     const Sign side = decide([&]<class Number>(Judge<Number>& judge) {
///       return judge.compare(Number(a) * b, Number(c) * d);
///     });
///
/// Which type answers depends only on the numbers in the question, so the answer's bits do too.
template <class Question>
[[nodiscard]] auto decide(const Question& question) {
  Judge<FilteredDouble> quick;
  auto answer = question(quick);
  if (quick.is_sure()) [[likely]] {
    return answer;
  }
  return decide_exactly(question);
}

/// `decide`, with double-doubles before the exact numbers. For a question without square roots,
/// whose values often cancel without being zero: it gives the same bits, several times sooner.
template <class Question>
[[nodiscard]] auto decide_in_steps(const Question& question) {
  Judge<FilteredDouble> quick;
  auto answer = question(quick);
  return quick.is_sure() ? answer : decide_finely(question);
}

}  // namespace hitscan
