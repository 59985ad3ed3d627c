// Linked into a DLL, this keeps it loaded until its process ends, as -z nodelete does on Linux.
#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE self, DWORD event, void *reserved) {
  (void)reserved;
  const DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
  HMODULE pinned;
  return event != DLL_PROCESS_ATTACH || GetModuleHandleExW(flags, (const wchar_t *)self, &pinned);
}
