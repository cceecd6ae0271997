// Queries a server through the C++ client until standard input ends. A failed call ends it with 1.

#include <poll.h>

#include <iostream>

#include "hitscan/client.h"

int main(int /*argc*/, char** argv) try {
  const hitscan::Client client(argv[1]);
  client.get_scene({});
  std::cout << "calling\n" << std::flush;
  for (pollfd input{0, POLLIN, 0}; poll(&input, 1, 2) == 0;) client.get_scene({});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
