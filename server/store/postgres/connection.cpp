#include "store/postgres/connection.h"

#include <absl/strings/ascii.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <utility>

namespace hitscan::store::postgres {
namespace {

// The numbers of PostgreSQL's types, which never change.
constexpr Oid bytea = 17;
constexpr Oid bigint = 20;
constexpr Oid bytea_array = 1001;
constexpr Oid bigint_array = 1016;

constexpr int binary_format = 1;
constexpr int moment_in_milliseconds = 20;

void append(std::string& bytes, std::uint64_t number, int width) {
  while (width-- > 0) bytes += static_cast<char>(number >> 8 * width);
}

/// One dimension, no nulls, the type of its entries, their count, and the index of the first.
std::string array_head(Oid type, std::size_t size) {
  std::string bytes;
  for (const std::size_t word : std::array<std::size_t, 5>{1, 0, type, size, 1}) {
    append(bytes, word, 4);
  }
  return bytes;
}

std::string on_one_line(std::string_view message) {
  std::string line(message);
  absl::RemoveExtraAsciiWhitespace(&line);
  std::ranges::replace(line, '\t', ' ');
  return line;
}

/// Without its @HOST, a password would be taken for the port.
bool parses(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!options) return false;
  const PQconninfoOption* port = options.get();
  while (std::string_view(port->keyword) != "port") ++port;
  return port->val == nullptr ||
         std::string_view(port->val).find_first_not_of("0123456789,") == std::string_view::npos;
}

PGconn* connect(const std::string& url, const Host& host) {
  // What the URL says takes the place of what comes before it, and an empty value says nothing. A
  // peer that vanishes without a word is given up within half a minute.
  const std::array names{"connect_timeout",
                         "keepalives_idle",
                         "keepalives_interval",
                         "tcp_user_timeout",
                         "fallback_application_name",
                         "target_session_attrs",
                         "dbname",
                         "host",
                         "hostaddr",
                         "port",
                         static_cast<const char*>(nullptr)};
  const std::array values{"5",
                          "10",
                          "5",
                          "30000",
                          "hitscan",
                          "read-write",
                          url.c_str(),
                          host.name.c_str(),
                          host.address.c_str(),
                          host.port.c_str()};
  return PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1);
}

}  // namespace

Error::Error(std::string_view message, std::string_view sql_state)
    : std::runtime_error(on_one_line(message)), sql_state_(sql_state) {}

Parameter::Parameter(Number number) : type(bigint) { append(bytes, number.value, 8); }

Parameter::Parameter(std::string_view text) : type(bytea), bytes(text) {}

Parameter::Parameter(const std::vector<std::int64_t>& integers)
    : type(bigint_array), bytes(array_head(bigint, integers.size())) {
  for (const std::int64_t integer : integers) {
    append(bytes, 8, 4);
    append(bytes, integer, 8);
  }
}

Parameter::Parameter(const std::vector<std::string>& texts)
    : type(bytea_array), bytes(array_head(bytea, texts.size())) {
  for (const std::string& text : texts) {
    append(bytes, text.size(), 4);
    bytes += text;
  }
}

bool Row::is_null(int column) const { return PQgetisnull(result_, 0, column) != 0; }

std::int64_t Row::integer(int column) const {
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes(column)) number = number << 8 | byte;
  return static_cast<std::int64_t>(number);
}

std::string_view Row::bytes(int column) const {
  return {PQgetvalue(result_, 0, column),
          static_cast<std::size_t>(PQgetlength(result_, 0, column))};
}

Connection::Connection(const std::string& url, const std::optional<Host>& host)
    : connection_(connect(url, host.value_or(Host())), PQfinish) {
  require(PQstatus(connection_.get()) == CONNECTION_OK);
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  require(PQsetnonblocking(connection_.get(), 1) == 0);
}

Host Connection::host() const {
  return {PQhost(connection_.get()), PQhostaddr(connection_.get()), PQport(connection_.get())};
}

void Connection::check_url(const std::string& url) {
  if (!url.starts_with("postgresql://") && !url.starts_with("postgres://")) {
    throw Error("it must be as in postgresql://USER:PASSWORD@HOST:PORT/DATABASE");
  }
  const std::size_t end_of_user = url.find_first_of("@/", url.find("//") + 2);
  if (!parses(url) || (url.find('@') != std::string::npos && url.rfind('@') != end_of_user)) {
    throw Error(
        "it is not a valid URL. In a user's name or password, write @ as %40, / as %2F and % as "
        "%25, or pass the password in PGPASSWORD");
  }
}

bool Connection::is_ready() {
  // A database that has closed the connection says why first, which takes one read to get past.
  PGconn* const connection = connection_.get();
  if (PQconsumeInput(connection) != 1) return false;
  return PQconsumeInput(connection) == 1 && PQtransactionStatus(connection) == PQTRANS_IDLE;
}

void Connection::run(const char* sql, std::initializer_list<Parameter> values,
                     const CancellationCheck& check_cancelled,
                     const std::function<void(const Row&)>& visit) {
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> lengths;
  for (const Parameter& value : values) {
    types.push_back(value.type);
    starts.push_back(value.bytes.data());
    lengths.push_back(static_cast<int>(value.bytes.size()));
  }
  const std::vector formats(values.size(), binary_format);
  require(PQsendQueryParams(connection_.get(), sql, static_cast<int>(values.size()), types.data(),
                            starts.data(), lengths.data(), formats.data(), binary_format) == 1);
  require(PQsetSingleRowMode(connection_.get()) == 1);
  finish(check_cancelled, visit);
}

void Connection::run_script(const char* sql, const CancellationCheck& check_cancelled) {
  require(PQsendQuery(connection_.get(), sql) == 1);
  finish(check_cancelled, {});
}

void Connection::roll_back() noexcept {
  if (PQtransactionStatus(connection_.get()) != PQTRANS_INTRANS) return;
  try {
    run_script("ROLLBACK", [waits = 0]() mutable {
      if (++waits > 5) throw Error("it is slow");
    });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): closing rolls back too.
  }
}

std::optional<std::string> Connection::next_notice() {
  using Notice = std::unique_ptr<PGnotify, void (*)(void*)>;
  Notice notice(PQnotifies(connection_.get()), PQfreemem);
  if (!notice) {
    wait(/*is_writing=*/false);
    notice.reset(PQnotifies(connection_.get()));
  }
  return notice ? std::optional<std::string>(notice->extra) : std::nullopt;
}

void Connection::finish(const CancellationCheck& check_cancelled,
                        const std::function<void(const Row&)>& visit) {
  PGconn* const connection = connection_.get();
  while (true) {
    const int unsent = PQflush(connection);
    require(unsent >= 0);
    if (unsent > 0 || PQisBusy(connection) == 1) {
      check_cancelled();
      wait(/*is_writing=*/unsent > 0);
      continue;
    }
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(PQgetResult(connection), PQclear);
    if (!result) return;
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_SINGLE_TUPLE && visit) visit(Row(result.get()));
    if (status != PGRES_FATAL_ERROR) continue;
    const char* const state = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
    if (state == nullptr) throw Error(PQerrorMessage(connection));
    throw Error(PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY), state);
  }
}

void Connection::wait(bool is_writing) {
  pollfd socket{PQsocket(connection_.get()),
                static_cast<short>(POLLIN | (is_writing ? POLLOUT : 0)), 0};
  poll(&socket, 1, moment_in_milliseconds);
  require(PQconsumeInput(connection_.get()) == 1);
}

void Connection::require(bool succeeded) const {
  if (!succeeded) throw Error(PQerrorMessage(connection_.get()));
}

}  // namespace hitscan::store::postgres
