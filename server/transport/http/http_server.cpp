// The one file that uses Boost.Beast, which is slow to compile.

#include "transport/http/http_server.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <limits>
#include <list>
#include <mutex>
#include <thread>
#include <tuple>

#include "handlers/limits.h"
#include "rpc/log.h"
#include "rpc/watchdog.h"

namespace hitscan::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Socket = asio::ip::tcp::socket;
using ErrorCode = beast::error_code;

constexpr std::size_t most_header_bytes = 32 * limits::kib;

bool polls(int socket, short events, std::chrono::milliseconds time) {
  pollfd entry{socket, events, 0};
  return poll(&entry, 1, static_cast<int>(time.count())) > 0;
}

/// A socket, with or without TLS, whose every wait is watched. It is a stream, as Beast knows them.
class WatchedSocket {
 public:
  WatchedSocket(Socket socket, asio::ssl::context* tls, api::Watchdog& watchdog)
      : socket_(std::move(socket)), descriptor_(socket_.native_handle()), watchdog_(watchdog) {
    ErrorCode ignored;
    std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
    // Otherwise a watcher whose machine has vanished is noticed only at the scene's next edit.
    std::ignore = socket_.set_option(asio::socket_base::keep_alive(true), ignored);
    const asio::ip::tcp::endpoint peer = socket_.remote_endpoint(ignored);
    peer_ = fmt::format(fmt::runtime(peer.address().is_v6() ? "ipv6:[{}]:{}" : "ipv4:{}:{}"),
                        peer.address().to_string(), peer.port());
    if (tls != nullptr) tls_.emplace(socket_, *tls);
    renew_stall_timeout();
  }

  /// False if a TLS handshake fails.
  bool open() {
    ErrorCode error;
    watch_->begin_waiting();
    if (tls_) std::ignore = tls_->handshake(asio::ssl::stream_base::server, error);
    watch_->end_waiting(0);
    if (error) api::log_detail("TLS", error.message());
    return !error;
  }

  void renew_stall_timeout() {
    watch_.emplace(watchdog_, [this](const Failure& /*verdict*/) { cut(); });
  }

  /// Makes every wait return. Safe on any thread.
  void cut() const { shutdown(descriptor_, SHUT_RDWR); }

  void end(const Failure& verdict) { watch_->end(verdict); }
  void mark_long_lived() { watch_->mark_long_lived(); }

  /// Closing with bytes unread would reset the connection, and the caller might lose its answer.
  void linger() {
    using namespace std::chrono_literals;
    shutdown(descriptor_, SHUT_WR);
    std::array<char, 16 * limits::kib> unwanted;
    watch_->begin_waiting();
    for (const auto end = api::Clock::now() + 10s; api::Clock::now() < end;) {
      if (!polls(descriptor_, POLLIN, 2s)) return;
      if (recv(descriptor_, unwanted.data(), unwanted.size(), 0) <= 0) return;
    }
  }

  [[nodiscard]] const std::string& peer() const { return peer_; }
  [[nodiscard]] bool has_caller_gone() const { return polls(descriptor_, POLLRDHUP, {}); }

  [[nodiscard]] Failure departure() const {
    return watch_->verdict().value_or(Failure(Failure::Code::cancelled, "the caller has gone"));
  }

  template <class Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& error) {
    const asio::mutable_buffer room = *asio::buffer_sequence_begin(buffers);
    return watched(
        [&] { return tls_ ? tls_->read_some(room, error) : socket_.read_some(room, error); });
  }

  template <class Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& error) {
    const std::vector<asio::const_buffer> parts(asio::buffer_sequence_begin(buffers),
                                                asio::buffer_sequence_end(buffers));
    return watched(
        [&] { return tls_ ? tls_->write_some(parts, error) : socket_.write_some(parts, error); });
  }

  // A stream must declare these forms too, which throw.
  template <class Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <class Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  template <class Wait>
  std::size_t watched(const Wait& wait) {
    watch_->begin_waiting();
    const std::size_t bytes = wait();
    watch_->end_waiting(bytes);
    return bytes;
  }

  Socket socket_;
  int descriptor_;
  std::string peer_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  api::Watchdog& watchdog_;
  std::optional<api::Watchdog::Watch> watch_;
};

class BeastExchange final : public Exchange {
 public:
  BeastExchange(WatchedSocket& connection, beast::flat_buffer& unread)
      : connection_(connection), unread_(unread) {
    request_.header_limit(most_header_bytes);
    request_.body_limit(std::numeric_limits<std::uint64_t>::max());  // Its reader has the limit.
  }

  /// False if there is no request to answer.
  bool read_head() {
    ErrorCode error;
    beast::http::read_header(connection_, unread_, request_, error);
    connection_.renew_stall_timeout();
    if (error && is_malformed(error)) {
      answer(400, "text/plain", fmt::format("This is not HTTP/1.1: {}.\n", error.message()));
    }
    return !error;
  }

  [[nodiscard]] bool may_be_followed() const {
    return request_.is_done() && answer_.keep_alive() && writer_.is_done();
  }

  [[nodiscard]] std::string peer() const override { return connection_.peer(); }
  [[nodiscard]] std::string_view method() const override { return request_.get().method_string(); }

  [[nodiscard]] std::string_view path() const override {
    const std::string_view target = request_.get().target();
    return target.substr(0, target.find('?'));
  }

  [[nodiscard]] std::string_view header(std::string_view name) const override {
    return request_.get()[name];
  }

  std::size_t read(std::span<char> room) override {
    if (request_.is_done() || room.empty()) return 0;
    ErrorCode error;
    if (!std::exchange(has_read_, true) && beast::iequals(header("expect"), "100-continue")) {
      asio::write(connection_, asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")),
                  error);
    }
    auto& body = request_.get().body() = {room.data(), room.size()};
    beast::http::read(connection_, unread_, request_, error);
    if (!error || error == beast::http::error::need_buffer) return room.size() - body.size;
    if (!is_malformed(error)) throw connection_.departure();
    throw Failure(Failure::Code::invalid_argument, "the body is broken: " + error.message());
  }

  void check_caller() const override {
    if (connection_.has_caller_gone()) throw connection_.departure();
  }

  void cancel(const Failure& verdict) override { connection_.end(verdict); }
  void mark_long_lived() override { connection_.mark_long_lived(); }

  void set_header(std::string_view name, std::string_view value) override {
    answer_.set(name, value);
  }

  void answer(int status, std::string_view type, std::string_view body) override {
    answer_.result(status);
    if (!type.empty()) answer_.content_length(body.size());
    write(type, method() == "HEAD" ? "" : body, true);
  }

  void answer_in_part(std::string_view type, std::string_view part, bool is_last) override {
    if (!has_written_) answer_.chunked(is_modern());
    write(type, part, is_last);
  }

 private:
  static bool is_malformed(const ErrorCode& error) {
    using enum beast::http::error;
    return error.category() == ErrorCode(bad_method).category() && error != end_of_stream &&
           error != partial_message;
  }

  /// HTTP/1.0 has no chunks.
  [[nodiscard]] bool is_modern() const { return request_.get().version() > 10; }

  void write(std::string_view type, std::string_view bytes, bool is_last) {
    if (!std::exchange(has_written_, true)) {
      if (!type.empty()) set_header("Content-Type", type);
      answer_.keep_alive(request_.is_done() && is_modern() && request_.keep_alive());
    }
    answer_.body() = {bytes.empty() ? nullptr : const_cast<char*>(bytes.data()), bytes.size(),
                      !is_last};
    ErrorCode error;
    beast::http::write(connection_, writer_, error);
    if (error && error != beast::http::error::need_buffer) throw connection_.departure();
  }

  WatchedSocket& connection_;
  beast::flat_buffer& unread_;
  beast::http::request_parser<beast::http::buffer_body> request_;
  beast::http::response<beast::http::buffer_body> answer_;
  mutable beast::http::response_serializer<beast::http::buffer_body> writer_{answer_};
  bool has_read_ = false;
  bool has_written_ = false;
};

std::optional<asio::ssl::context> context_for(const std::optional<api::Tls>& tls) {
  if (!tls) return std::nullopt;
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.use_certificate_chain(asio::buffer(tls->certificates));
  context.use_private_key(asio::buffer(tls->key), asio::ssl::context::pem);
  if (!tls->client_authorities.empty()) {
    context.add_certificate_authority(asio::buffer(tls->client_authorities));
    context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    // Without a name for its sessions, OpenSSL fails each handshake that tries to resume one.
    constexpr std::array<unsigned char, 1> name{1};
    SSL_CTX_set_session_id_context(context.native_handle(), name.data(), name.size());
  }
  return context;
}

asio::ip::tcp::acceptor listen_at(asio::io_context& context, const std::string& address) try {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  const auto found = asio::ip::tcp::resolver(context).resolve(host, address.substr(colon + 1));
  return {context, found.begin()->endpoint()};
} catch (const boost::system::system_error& error) {
  throw std::runtime_error(
      fmt::format("cannot serve HTTP on {}: {}. Choose another with --http-listen HOST:PORT.",
                  address, error.code().message()));
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const std::string& address, const std::optional<api::Tls>& tls,
           api::Clock::duration max_stall_time, Handler handler)
      : acceptor_(listen_at(context_, address)),
        tls_(context_for(tls)),
        url_(fmt::format("{}://{}:{}", tls ? "https" : "http",
                         address.substr(0, address.rfind(':')), acceptor_.local_endpoint().port())),
        handler_(std::move(handler)),
        watchdog_(max_stall_time),
        accepting_([this](const std::stop_token& stop) { accept(stop); }) {}

  [[nodiscard]] const std::string& url() const { return url_; }

  void drain(api::Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    session_freed_.wait_until(lock, deadline,
                              [&] { return std::ranges::none_of(sessions_, &Session::is_busy); });
    if (std::exchange(is_ending_, true)) return;
    lock.unlock();
    accepting_.request_stop();
    shutdown(acceptor_.native_handle(), SHUT_RDWR);
    accepting_.join();
    lock.lock();
    for (const Session& session : sessions_) session.connection.cut();
    session_freed_.wait(lock, [&] { return sessions_.empty(); });
  }

 private:
  struct Session {
    Session(Socket socket, asio::ssl::context* tls, api::Watchdog& watchdog)
        : connection(std::move(socket), tls, watchdog) {}

    WatchedSocket connection;
    bool is_busy = false;
  };

  void accept(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        Socket socket = acceptor_.accept();
        std::list<Session> arrived;
        arrived.emplace_back(std::move(socket), tls_ ? &*tls_ : nullptr, watchdog_);
        const std::scoped_lock lock(mutex_);
        std::thread([this, session = arrived.begin()] { attend(session); }).detach();
        sessions_.splice(sessions_.end(), arrived);
      } catch (const std::exception& error) {
        if (stop.stop_requested()) return;
        // Descriptors or threads have run out, and connections that end will give some back.
        api::log_detail("HTTP", error.what());
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
    }
  }

  void attend(std::list<Session>::iterator session) {
    try {
      if (session->connection.open()) converse(*session);
    } catch (const std::exception& error) {
      api::log_detail("HTTP", error.what());
    }
    const std::scoped_lock lock(mutex_);
    sessions_.erase(session);
    session_freed_.notify_all();
  }

  void converse(Session& session) {
    beast::flat_buffer unread(2 * most_header_bytes);
    unread.reserve(unread.max_size());  // Beast reads no more at once than there is room for.
    while (true) {
      BeastExchange exchange(session.connection, unread);
      if (!exchange.read_head() || !mark(session, /*is_busy=*/true)) break;
      handler_(exchange);
      if (!mark(session, /*is_busy=*/false)) return;
      if (!exchange.may_be_followed()) break;
      session.connection.renew_stall_timeout();
    }
    session.connection.linger();
  }

  /// False once the server is ending.
  bool mark(Session& session, bool is_busy) {
    const std::scoped_lock lock(mutex_);
    if (is_ending_) return false;
    session.is_busy = is_busy;
    session_freed_.notify_all();
    return true;
  }

  asio::io_context context_;  // Never run: every operation blocks.
  asio::ip::tcp::acceptor acceptor_;
  std::optional<asio::ssl::context> tls_;
  std::string url_;
  Handler handler_;
  api::Watchdog watchdog_;
  std::mutex mutex_;
  std::condition_variable session_freed_;
  std::list<Session> sessions_;
  bool is_ending_ = false;
  std::jthread accepting_;
};

HttpServer::HttpServer(const std::string& address, const std::optional<api::Tls>& tls,
                       api::Clock::duration max_stall_time, Handler handler)
    : listener_(std::make_unique<Listener>(address, tls, max_stall_time, std::move(handler))) {}

HttpServer::~HttpServer() { drain(api::Clock::now()); }

std::string HttpServer::url() const { return listener_->url(); }

void HttpServer::drain(api::Clock::time_point deadline) { listener_->drain(deadline); }

}  // namespace hitscan::http
