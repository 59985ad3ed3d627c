# Cross-compiles for 64-bit Windows with Debian's MinGW-w64.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)

# This compiler links the old msvcrt.dll unless it is told otherwise. kwhet needs the Universal C
# Runtime, which is part of Windows 10, for C99's printf and for a locale of one thread's own.
set(CMAKE_C_FLAGS_INIT "-D_UCRT \"-specs=${CMAKE_CURRENT_LIST_DIR}/ucrt.specs\"")

set(ZLIB_USE_STATIC_LIBS ON)
list(APPEND CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
