#pragma once

#include "handlers/call.h"
#include "handlers/limits.h"

namespace hitscan::api {

/// Of one entry of a `PartWriter`, whose messages end with the entry that takes them past this.
inline constexpr std::size_t max_entry_bytes = limits::part_bytes / 4;

/// Fills the messages of a streamed answer one after another, and sends each when it is full.
template <class Response>
class PartWriter {
 public:
  PartWriter(Call& call, Revision revision) : call_(call), revision_(revision) {}

  /// The message for an entry of about this size.
  [[nodiscard]] Response& make_room(std::size_t bytes) {
    if (bytes_ >= max_entry_bytes) send(/*is_last=*/false);
    constexpr std::size_t framing = 16;
    bytes_ += bytes + framing;
    return message_;
  }

  /// Sends the last message, even if it has no entry.
  void finish() { send(/*is_last=*/true); }

 private:
  void send(bool is_last) {
    message_.set_revision(revision_);
    call_.write(message_, is_last);
    message_.Clear();
    bytes_ = 0;
  }

  Call& call_;
  Revision revision_;
  Response message_;
  std::size_t bytes_ = 0;
};

}  // namespace hitscan::api
