// The descriptor at which a helper process finds its channel.
#ifndef KWHET_BASE_OS_POSIX_HELPER_SOCKET_H
#define KWHET_BASE_OS_POSIX_HELPER_SOCKET_H

enum { HELPER_SOCKET = 3 };

#endif
