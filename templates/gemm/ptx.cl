$ -- NVIDIA's instructions, as functions. `mma` and `wgmma` have no other assembly, so a test can replace this file.
$ local function listed(count, format, first)
$   local parts = {}
$   for i = 1, count do parts[i] = format:format((first or 0) + i - 1) end
$   return table.concat(parts, ", ")
$ end
#define INLINE static inline __attribute__((always_inline))
#define DECLARE_TILES(bytes) \
  local uint4 tiles[bytes / 16] __attribute__((aligned(1024))); \
  ${require("kwhet.groups").own_target(device)}

INLINE void copy_async(local char *to, global const void *from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"((uint)(size_t)to), "l"(from) : "memory");
}

// The rest of the 16 bytes become zeros.
INLINE void copy_part_async(local char *to, global const void *from, uint bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" :: "r"((uint)(size_t)to), "l"(from), "r"(bytes) : "memory");
}

INLINE void commit_copies(void) {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void await_oldest_copies(void) {
  asm volatile("cp.async.wait_group ${product.ahead - 1};" ::: "memory");
$ if product.is_async then
  // wgmma reads local memory by another path, which a barrier alone does not order.
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
$ end
}

// Four matrices of 8 rows of 16 bytes. Each item of the warp names one row, and gets 4 bytes of each matrix.
$ for _, form in ipairs { { "load_matrices", "" }, { "load_transposed", ".trans" } } do
INLINE uint4 ${form[1]}(local const char *row) {
  uint x0, x1, x2, x3;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4${form[2]}.shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(x0), "=r"(x1), "=r"(x2), "=r"(x3) : "r"((uint)(size_t)row) : "memory");
  return (uint4)(x0, x1, x2, x3);
}

$ end
$ if s.type == "f32" then
// Rounds to 11 significant bits.
INLINE float to_tf32(float x) {
  uint bits;
  asm volatile("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return as_float(bits);
}

$ end
$ if not product.is_async then
// Adds 16 x 16 of a times 16 x 8 of b to four sums of each item of the warp.
INLINE void mma(float *sums, uint4 a, uint2 b) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.${s.type}.${s.type}.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : ${listed(4, '"+f"(sums[%d])')} : ${listed(4, '"r"(a.s%d)')}, "r"(b.s0), "r"(b.s1));
}
$ else
$   local count = p.tile_n // 2
$   local sums, outputs = listed(count, "%%%d"), listed(count, '"+f"(sums[%d])')
$   local begin = ("{ .reg .pred adds; setp.ne.u32 adds, %%%d, 0; wgmma.mma_async.sync.aligned.m64n%d"):format(count, p.tile_n)
// Rows are swizzled in 128 bytes, eight rows take 1024, and a panel takes 8192.
INLINE ulong descriptor(local const char *tile) {
  return upsample(1u << 30 | 1024 / 16, (8192 / 16 << 16) + (uint)(size_t)tile / 16);
}

// Four warps start to multiply 64 rows of a by the tile of b, over 32 bytes of k.
$   if s.type == "f32" then
INLINE void wgmma(float *sums, uint adds, float4 a, local const char *b) {
  asm volatile("${begin}k8.f32.tf32.tf32 "
      "{${sums}}, {${listed(4, "%%%d", count + 1)}}, %${count + 5}, adds, 1, 1; }"
      : ${outputs}
      : "r"(adds), ${listed(4, '"r"(as_uint(a.s%d))')}, "l"(descriptor(b)) : "memory");
}
$   else
INLINE void wgmma(float *sums, uint adds, local const char *a, local const char *b) {
  asm volatile("${begin}k16.f32.${s.type}.${s.type} "
      "{${sums}}, %${count + 1}, %${count + 2}, adds, 1, 1, ${not product.operands[1].along_k}, ${not product.operands[2].along_k}; }"
      : ${outputs}
      : "r"(adds), "l"(descriptor(a)), "l"(descriptor(b)) : "memory");
}
$   end

// Keeps the compiler from moving a use of the sums across this place.
INLINE void pin(float *sums) {
  asm volatile("" : ${outputs} :: "memory");
}

INLINE void begin_products(void) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

INLINE void commit_products(void) {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

INLINE void await_earlier_products(void) {
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

INLINE void await_all_products(float *sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums);
}
$ end
