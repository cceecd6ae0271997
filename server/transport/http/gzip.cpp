#include "transport/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

#include "failure.h"

namespace hitscan::http {

std::string gunzip(std::string_view compressed, std::size_t max_size) {
  constexpr int gzip_format = 16 + MAX_WBITS;
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(compressed.data());
  stream.avail_in = static_cast<uInt>(compressed.size());
  if (inflateInit2(&stream, gzip_format) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);

  std::string bytes;
  for (std::size_t size = 0; size < max_size;) {
    if (size == bytes.size())
      bytes.resize(std::min(max_size, 2 * size + 4 * compressed.size() + 1));
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data() + size);
    stream.avail_out = static_cast<uInt>(bytes.size() - size);
    const int status = inflate(&stream, Z_NO_FLUSH);
    size = bytes.size() - stream.avail_out;
    if (status == Z_STREAM_END) {
      if (stream.avail_in == 0) return bytes.erase(size);
      inflateReset(&stream);  // Another member follows.
    } else if (status != Z_OK) {
      throw Failure(Failure::Code::invalid_argument,
                    std::string("the request is not valid gzip: ") +
                        (stream.msg != nullptr ? stream.msg : "it is cut short"));
    }
  }
  return bytes;
}

}  // namespace hitscan::http
