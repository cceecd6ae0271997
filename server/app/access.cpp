#include "app/access.h"

#include <absl/strings/escaping.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "rpc/log.h"
#include "transport/unix_socket.h"

namespace hitscan {
namespace {

namespace fs = std::filesystem;

bool is_loopback(const addrinfo& entry) {
  if (entry.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(entry.ai_addr)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(entry.ai_addr)->sin_addr.s_addr) >> 24 ==
         IN_LOOPBACKNET;
}

/// Whether only this machine can reach unix:PATH, or every address that HOST:PORT stands for.
bool is_loopback(const std::string& address) {
  if (api::socket_path_of(address)) return true;
  std::string host = address.substr(0, address.rfind(':'));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return false;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  while (found != nullptr && is_loopback(*found)) found = found->ai_next;
  return found == nullptr;
}

void require(bool succeeded, const std::string& doing) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot " + doing);
}

std::string contents_of(const fs::path& path) {
  const std::ifstream file(path);
  require(file.good(), "read " + path.string());
  return (std::ostringstream() << file.rdbuf()).str();
}

/// For its owner alone, and whole or not at all, even if the power fails.
void write_secret(const fs::path& path, const std::string& text) {
  const fs::path draft = path.string() + ".new";
  fs::remove(draft);
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  require(file >= 0 && write(file, text.data(), text.size()) == std::ssize(text) &&
              fsync(file) == 0 && close(file) == 0,
          "write " + path.string());
  fs::rename(draft, path);
  const int folder = open(path.parent_path().c_str(), O_RDONLY);
  require(folder >= 0 && fsync(folder) == 0 && close(folder) == 0, "write " + path.string());
}

std::string kept_key(const fs::path& path) {
  if (!fs::exists(path)) {
    std::array<unsigned char, 24> random{};
    if (RAND_bytes(random.data(), random.size()) != 1)
      throw std::runtime_error("cannot make a key: the system has no randomness");
    const std::string key = absl::BytesToHexString(std::string(random.begin(), random.end()));
    write_secret(path, key + '\n');
    fmt::print("The server has made a read-write key, and keeps it in {}:\n\n    {}\n\n",
               path.string(), key);
    std::fflush(stdout);
  }
  std::string key = contents_of(path);
  key.erase(key.find_last_not_of("\r\n") + 1);
  if (const std::string fault = fault_of_key(key); !fault.empty()) {
    throw std::runtime_error(
        fmt::format("the key in {} {}; remove the file to get a new key", path.string(), fault));
  }
  api::log_info("callers need the key in " + path.string());
  return key;
}

}  // namespace

api::Keys keys_for(const Options& options) {
  const std::string& widest =
      options.http_listen && is_loopback(options.listen) ? *options.http_listen : options.listen;
  const bool needs_key =
      options.read_only_key || (!options.allow_anonymous && !is_loopback(widest));
  if (options.api_key || !needs_key) return {options.api_key, options.read_only_key};
  if (options.data) {
    const fs::path file = *options.data / "api-key";
    const std::string key = kept_key(file);
    if (key != options.read_only_key) return {key, options.read_only_key};
    throw std::runtime_error("--read-only-key: is the same as the key in " + file.string());
  }
  if (options.read_only_key) return {std::nullopt, options.read_only_key};
  throw std::runtime_error(
      fmt::format("{} can be reached from other machines, and with {} there is no folder "
                  "to keep a key in. "
                  "Pass --api-key KEY, or --allow-anonymous to let anyone edit.",
                  widest, options.database ? "--database" : "--in-memory"));
}

std::optional<api::Tls> tls_for(const Options& options) {
  if (options.tls_cert.empty()) return std::nullopt;
  const bool is_mutual = !options.tls_client_ca.empty();
  api::Tls tls{contents_of(options.tls_cert), contents_of(options.tls_key),
               is_mutual ? contents_of(options.tls_client_ca) : ""};

  // gRPC would only say that it cannot listen.
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> trial(SSL_CTX_new(TLS_server_method()),
                                                           SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(trial.get(), [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(trial.get(), options.tls_cert.c_str()) != 1) {
    throw std::runtime_error("--tls-cert: " + options.tls_cert +
                             " holds no usable certificate in PEM");
  }
  if (SSL_CTX_use_PrivateKey_file(trial.get(), options.tls_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(trial.get()) != 1) {
    throw std::runtime_error(
        "--tls-key: " + options.tls_key +
        " is not the certificate's private key, in PEM and without a passphrase");
  }
  if (is_mutual && SSL_CTX_load_verify_file(trial.get(), options.tls_client_ca.c_str()) != 1) {
    throw std::runtime_error("--tls-client-ca: " + options.tls_client_ca +
                             " holds no certificate in PEM");
  }
  return tls;
}

}  // namespace hitscan
