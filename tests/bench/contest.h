#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

namespace hitscan::bench {

/// One figure for each round.
using Samples = std::vector<double>;

/// Does some work once.
using Contender = std::function<void()>;

[[nodiscard]] double seconds_for(const Contender& contender);

/// Runs the contenders in turns, so that a change in the machine's pace touches all alike, and
/// returns the seconds that each took. A first round warms them up, and is not counted.
[[nodiscard]] std::vector<Samples> run_in_turns(int rounds,
                                                std::initializer_list<Contender> contenders);

/// For work that takes microseconds.
inline constexpr std::size_t calls_in_round = 2000;

[[nodiscard]] Samples time_each(std::size_t count, const Contender& call);

/// For each contender, the median of its calls in each round. They take turns of a few calls.
[[nodiscard]] std::vector<Samples> medians_in_turns(int rounds,
                                                    const std::vector<Contender>& contenders);

[[nodiscard]] double quantile(Samples samples, double share);
[[nodiscard]] inline double median(const Samples& samples) { return quantile(samples, 0.5); }

/// The median, as in "12.3 ms".
[[nodiscard]] std::string time_of(const Samples& seconds);

/// The median of a / b over the rounds, and its range, as in "1.52 (1.47-1.60)".
[[nodiscard]] std::string ratio_of(const Samples& a, const Samples& b);

/// Prints a Markdown table, a row at a time.
void print_table_head(const std::string& title, const std::vector<std::string>& columns);
void print_row(const std::vector<std::string>& cells);

/// Ends the benchmark unless the contenders' answers agree.
void require_agreement(bool agree, const std::string& about);

/// `work`, with oneTBB held to a number of threads.
[[nodiscard]] Contender on_threads(std::size_t threads, Contender work);

}  // namespace hitscan::bench
