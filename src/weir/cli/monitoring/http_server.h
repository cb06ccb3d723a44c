#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "weir/base/host_port.h"
#include "weir/base/result.h"

namespace httplib {
class Server;
}

namespace weir::cli {

/// Answers GET and HEAD, on threads of its own, until it is destroyed.
class HttpServer {
 public:
  struct Reply {
    int status = 200;
    std::string body;
    std::string content_type = "text/plain; charset=utf-8";
  };
  using Handler = std::function<Reply(const std::string& path)>;

  explicit HttpServer(Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  /// Returns the address, with the port that the system chose in place of 0.
  Result<HostPort> Listen(HostPort address);

 private:
  std::unique_ptr<httplib::Server> server_;
  int bind_error_ = 0;
  std::jthread thread_;
};

}  // namespace weir::cli
