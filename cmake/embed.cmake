# Writes the table that base/embedded.h declares.
# Usage: cmake -DROOT=folder -DFILES=a,b,c -DOUTPUT=file.c -P embed.cmake
string(REPLACE "," ";" files "${FILES}")
list(SORT files)
set(arrays "")
set(rows "")
foreach(name IN LISTS files)
  string(MAKE_C_IDENTIFIER "${name}" symbol)
  file(READ "${ROOT}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${symbol}[] = {${bytes}0};\n")
  string(APPEND rows "  {\"${name}\", (const char *)${symbol}},\n")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"base/embedded.h\"\n${arrays}const named_text embedded_files[] = {\n${rows}  {0, 0}};\n")
