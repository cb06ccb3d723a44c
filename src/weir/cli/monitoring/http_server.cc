#include "weir/cli/monitoring/http_server.h"

#include <fmt/format.h>
#include <httplib.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

namespace weir::cli {

HttpServer::HttpServer(Handler handler) : server_(std::make_unique<httplib::Server>()) {
  // A client that says nothing holds a thread, and the end of the run, for this long.
  constexpr std::chrono::seconds kPatience(2);
  constexpr std::size_t kMostThreads = 16;
  server_->new_task_queue = [] { return new httplib::ThreadPool(1, kMostThreads); };
  server_->set_read_timeout(kPatience).set_write_timeout(kPatience);
  server_->set_keep_alive_timeout(kPatience.count()).set_keep_alive_max_count(1);
  server_->set_payload_max_length(0);
  // With the default, SO_REUSEPORT, two runs would share a port in silence.
  server_->set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  server_->set_error_logger([this](const httplib::Error& error, const httplib::Request*) {
    if (error == httplib::Error::BindIPAddress || error == httplib::Error::Listen) {
      bind_error_ = errno;
    }
  });
  server_->set_pre_routing_handler(
      [handler = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
        if (request.method == "GET" || request.method == "HEAD") {
          const Reply reply = handler(request.path);
          response.status = reply.status;
          response.set_content(reply.body, reply.content_type);
        } else {
          response.status = httplib::MethodNotAllowed_405;
          response.set_header("Allow", "GET, HEAD");
        }
        return httplib::Server::HandlerResponse::Handled;
      });
}

HttpServer::~HttpServer() { server_->stop(); }

Result<HostPort> HttpServer::Listen(HostPort address) {
  int port = address.port;
  if (port == 0) {
    port = server_->bind_to_any_port(address.host);
  } else if (!server_->bind_to_port(address.host, port)) {
    port = -1;
  }
  if (port < 0) {
    return Fail(ErrorKind::kExternal, "listen-failed",
                fmt::format("cannot listen on {}: {}", ToString(address),
                            bind_error_ == 0 ? "the host has no address"
                                             : std::generic_category().message(bind_error_)),
                "give --listen a free port and an address of this machine; port 0 takes any");
  }
  thread_ = std::jthread([this] { server_->listen_after_bind(); });
  // Before that, stop() would do nothing.
  server_->wait_until_ready();
  address.port = port;
  return address;
}

}  // namespace weir::cli
