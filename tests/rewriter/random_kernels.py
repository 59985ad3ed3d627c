"""Seeded random kernels that have no races and no undefined behaviour, with a template for each.

Every kernel has the same arguments. An item owns `out[slot]`, `real[slot]` and a row of `table`. Integers are computed
as `uint`, which wraps, and are stored in variables of all types. Signed arithmetic sees only small values.
"""

import random

HEAD = """#define LENGTH {length}
constant int shifts[3] = {{-1, 0, 2}}, threes[2] = {{3, 3}};
typedef struct {{ int low; uint high; }} pair;
uint mixed(uint p, uint q) {{
  if (p & 1u) return p ^ q;
  return p + q * 3u;
}}
void widen(pair *range, int value) {{
  range->low = min(range->low, value);
  range->high += value;
}}
kernel void k(global const int *a, global const uchar *b, global const short *c, global const float *f,
              global const float *holes, global uint *out, global float *real, global uint *table, global uint *bins,
              int w, int h, int n) {{
"""

TEMPLATE = """return require("kwhet.plain").template {{
  name = "k", source = file("{name}.cl", {{ plain = true }}),
  shape = {{ dim("w"), dim("h"), dim("n") }}, typical = {{ "w={w},h={h},n={n}" }},
  args = function(s)
    local items, length = s.w * s.h, {{ {length} }}
    return {{
      input("a", "i32", length), input("b", "u8", length), input("c", "i16", length), input("f", "f32", length),
      input("holes", "f32", length), inout("out", "u32", {{ items }}), inout("real", "f32", {{ items }}),
      inout("table", "u32", {{ items, s.n }}), inout("bins", "u32", {{ 16 }}),
    }}
  end,
  launch = function(_, s)
    local args = {{ "a", "b", "c", "f", "holes", "out", "real", "table", "bins", i32(s.w), i32(s.h), i32(s.n) }}
    return {{ {{ kernel = "k", args = args, items = {items} }} }}
  end,
}}
"""

THEMES = ["rows", "memory", "group"] + 2 * ["folds", "bins", "one loop"] + 3 * ["windows", "mixed"]
TYPES = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.values, self.counters, self.count = ["x", "y"], [], 0
        self.atomic = self.pick("add", "add", "max", "min", "or", "xor", "sub")

    def pick(self, *options):
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def index(self):
        j = self.random.choice(self.counters[-1:] * 3 + self.counters + ["0"] * (not self.counters))
        return self.pick(
            f"y * n + {j}", f"x * n + {j}", f"{j} * w + x", f"x * n + {j}", j, f"x + {j}",
            "y * w + x", f"2 * x + {j} % 2",
            f"clamp(x + {j} - 2, 0, w - 1)", "min(y + 1, h - 1) * w + max(x - 1, 0)", f"w - 1 - x + {j}",
            f"b[x + {j}] % w", f"b[x] % w + {j}", "(x + w - 1) % w", f"(x + w + shifts[{j} % 3]) % w",
        )  # fmt: skip

    def load(self):
        return f"{self.pick('a', 'a', 'b', 'c')}[{self.index()}]"

    def leaf(self):
        return self.pick(self.load, self.load, lambda: self.random.choice(self.values + self.counters), "3", "200")

    def condition(self, depth=1):
        def both():
            return f"({self.condition(0)} {self.pick('&&', '||')} {self.condition(0)})"

        return self.pick(
            lambda: f"({self.leaf()} {self.pick('<', '>=', '==', '!=')} {self.leaf()})",
            lambda: f"(({self.value(depth)} & 3u) != 1u)",
            lambda: self.pick("(x > 0)", "(x < w - 1)", "(y >= 1)", "(x + y < n)"),
            both if depth else "(x % 3 == 0)",
        )

    def value(self, depth=2):
        if depth == 0:
            return f"(uint){self.leaf()}"
        p, q, wild = self.value(depth - 1), self.value(depth - 1), self.load()
        return self.pick(
            f"({p} {self.pick('+', '-', '*', '^', '|', '&')} {q})",
            f"({p} + {q})",
            f"({p} {self.pick('<<', '>>')} {self.pick('1', '3', q)})",
            f"(uint)(({self.pick(*TYPES)}){p} {self.pick('>> 1', '/ 3', '% 5', '< 7')})",
            lambda: f"({self.condition(0)} ? {p} : {q})",
            f"({q} != 0u ? {p} {self.pick('/', '%')} {q} : 1u)",
            f"({wild} >= 0 && {wild} < 6 ? (uint)a[{wild} * (LENGTH / 6)] : 2u)",
            f"{self.pick('min', 'max', 'mixed', 'rotate')}({p}, {q})",
            self.pick(*(f"(uint)abs_diff(({t}){p}, ({t}){q})" for t in TYPES)),
            self.pick(*(f"(uint)popcount(({t}){p})" for t in TYPES)),
            f"({p} / threes[{q} & 1u])",
            f"(uint)(convert_uchar_sat((int){p}) + abs((short){q}))",
            f"(uint)((uchar4)({p}, 250, {q}, 1) * (uchar4)(3) + (uchar4)(9)).{self.pick('x', 'y', 's2')}",
        )

    def loop(self, body, long=False):
        """Some loop whose counter stays from 0 to below n."""
        j = self.name("j")
        head, tail = self.pick(
            *[(f"for (int {j} = 0; {j} < n; {j}++) {{", "}")] * (12 if long else 4),
            (f"for (int {j} = n - 1; {j} >= 0; {j}--) {{", "}"),
            (f"for (int {j} = 1; {j} <= n - 2; {j} += 2) {{", "}"),
            (f"for (int {j} = b[x] % 3; {j} < min(n, a[y + x] + 9); ++{j}) {{", "}"),
            (f"int {j} = 0; while ({j} != n) {{", f"{j}++; }}"),
            (f"for (int {j} = n; {j}-- > 0;) {{", "}"),
            (f"for (int {j} = 0; {j} < n; {j} -= n, {j} += n + 1) {{", "}"),
            (f"uint {j}u = n; while ({j}u--) {{ const int {j} = {j}u;", "}"),
            (f"for (size_t {j}u = 0; {j}u != n; ++{j}u) {{ const int {j} = {j}u;", "}"),
            *[(f"for (int {j} = 0; {j} < 3; {j}++) {{", "}")] * (not long),
        )
        return self.within(j, head, body, tail)

    def within(self, j, head, body, tail):
        values = list(self.values)
        self.counters.append(j)
        text = f"{head}\n{body(j)}\n{tail}\n"
        self.counters.pop()
        self.values = values
        return text

    def guarded(self, statement):
        return self.pick(statement, statement, lambda: f"if {self.condition(0)} {{ {statement} }}")

    def fold(self, long=False):
        v, t = self.name("v"), self.pick(*TYPES)
        operator = self.pick("+", "+", "^", "|", "&", "-", "*")

        def step(_):
            return self.guarded(
                self.pick(
                    lambda: f"{v} = ({t})((ulong){v} {operator} {self.value(1)});",
                    lambda: f"{v} = ({t})((ulong){v} + (uint){self.load()} * (uint){self.load()});",
                    lambda: f"{v} = {self.pick('min', 'max')}({v}, ({t}){self.load()});",
                )
            )

        def nested(j):
            i = self.name("i")
            return self.within(i, f"for (int {i} = 0; {i} < 2; {i}++) {{", step, "}") if j else ""

        text = f"{t} {v} = ({t}){self.leaf()};\n" + self.loop(
            self.pick(lambda: step, lambda: step, lambda: nested), long
        )
        self.values.append(v)
        return text

    def sum_of_floats(self, long=False):
        v = self.name("sum")
        loop = self.loop(lambda _: self.guarded(f"{v} += f[{self.index()}] * f[{self.index()}];"), long)
        return f"float {v} = 1;\n{loop}real[slot] += {v};\n"

    def window(self, _=False):
        v, t = self.name("v"), self.pick("float", "uint", "uchar")

        def step(j):
            at = self.pick(f"x + {j}", f"x - {j} + n", f"y * w + x + {j}")
            term = f"f[{at}] * f[{j}]" if t == "float" else f"(uint){self.pick('a', 'b')}[{at}] * {self.value(0)}"
            statement = f"{v} {'+=' if t == 'float' else self.pick('+=', '^=')} {term};"
            inside = self.pick(f"x + 12 >= {j}", f"x + {j} - 3 >= 0 && {j} + x < w + n - 4", f"x + {j} > 2 && y != 1")
            return self.pick(
                statement, lambda: self.guarded(statement), f"if ({inside}) {statement}",
                f"if (!({inside})) continue;\n{statement}",
            )  # fmt: skip

        j = self.name("j")
        loop = self.within(j, f"for (int {j} = {self.pick(0, 0, 1)}; {j} < n; {j}++) {{", step, "}")
        self.values += [v] * (t != "float")
        return f"{t} {v} = 3;\n{loop}" + f"real[slot] += {v};\n" * (t == "float")

    def best(self, long=False):
        best, at = self.name("best"), self.name("at")
        t, array = self.pick(("float", "holes"), ("float", "holes"), ("int", "a"), ("uchar", "b"))
        order = self.pick("<", "<=", ">", ">=")

        def step(j):
            e = f"{array}[{self.index()}]"
            return self.pick(
                f"if ({e} {order} {best}) {{ {best} = {e}; {at} = {j}; }}",
                f"const int tag = c[{j}]; if ({best} {order} {e}) {{ {at} = tag; {best} = {e}; }}",
                f"if ({best} {order} {e}) {{ {at} = c[{j}]; {best} = {e}; }}",
                f"{at} = {best} {order} {e} ? {at} : {j}; {best} = {best} {order} {e} ? {best} : {e};",
                f"if (b[{j}] > 60) {{ if ({e} {order} {best}) {{ {best} = {e}; {at} = {j}; }} }}",
            )

        text = f"{t} {best} = {array}[x]; int {at} = -1;\n" + self.loop(step, long)
        self.values.append(at)
        return text + f"real[slot] = {best};\n"

    def search(self, _=False):
        v, j = self.name("v"), self.name("j")

        def step(_):
            leave = self.pick("break;", "break;", "continue;", f"{{ out[slot] = {j}; return; }}")
            return f"if {self.condition()} {leave}\n{v} = {v} * 3u + {self.value(1)};"

        head = self.pick(f"for ({j} = 0; {j} < n; {j}++) {{", f"for ({j} = n; {j}-- > 0;) {{")
        text = f"uint {v} = 1; int {j};\n" + self.within(j, head, step, "}")
        self.values += [v, j]
        return text

    def settle(self, _=False):
        v, steps = self.name("v"), self.name("steps")
        text = f"uint {v} = {self.value(1)} & 63u; int {steps} = 0;\n"
        self.values += [v, steps]
        body = f"{v} = {v} & 1u ? {v} * 3u + 1u : {v} / 2u; {steps}++;"
        return text + self.pick(
            f"while ({v} > 1u && {steps} < n) {{ {body} }}\n", f"do {{ {body} }} while ({v} > 4u);\n"
        )

    def wrapping(self, _=False):
        """A loop whose counter wraps, or goes further than its type can count."""
        v, k, small = self.name("v"), self.name("k"), f"({self.value(0)} & 3u)"
        head = self.pick(
            f"for (uint {k} = 0xfffffffeu; {k} != (long){small}; {k}++)",
            f"for (uint {k} = {self.value(0)} * 2654435761u; {k} < 0xe0000000u; {k} += 0x61c88647u)",
            f"for (int {k} = -2000000000 + (int){small}; {k} < 1000000000; {k} += 500000000)",
            f"const uint {k}u = 0xfffffffau + {small}; for (long {k} = {k}u; {k} < {k}u + 4; {k}++)",
        )
        self.values.append(v)
        return f"uint {v} = 0;\n{head} {v} += (uint){k} | 1u;\n"

    def through_memory(self, long=False):
        return self.pick(
            lambda: self.pick("", "out[slot] = 5;\n")
            + self.loop(lambda _: self.guarded(f"out[slot] += {self.value(1)};"), long),
            lambda: "out[slot] = 0;\n" + self.loop(lambda _: f"out[slot] ^= {self.value(1)};", long),
            lambda: self.loop(lambda _: f"table[slot * n] += {self.value(1)};", long)
            + "table[slot * n + b[x] % n] ^= table[slot * n] + 1u;\n",
            lambda: self.loop(lambda j: f"if ({j} > 0) table[slot * n + {j}] += table[slot * n + {j} - 1];"),
        )

    def row(self, long=False):
        def step(j):
            inner = self.fold(True) if self.random.random() < 0.3 and len(self.counters) == 1 and not long else ""
            last = f"(uint){self.values[-1]}"
            return inner + self.guarded(f"table[slot * n + {j}] {self.pick('=', '+=')} {self.value(1)} + {last};")

        return self.loop(step, True)

    def count_into_bins(self, _=False):
        statement = self.guarded(f"atomic_{self.atomic}(&bins[{self.value(1)} % 16u], {self.value(1)});")
        return statement + "\n"

    def other(self, _=False):
        v = self.name("v")
        text = self.pick(
            lambda: f"{self.pick(*TYPES)} {v} = {self.value()};\n",
            lambda: f"uint {v} = 7;\nswitch ({self.value(1)} & 7u) {{ case 0: {v} = {self.value(1)}; "
            f"case 1: case 5: {v} += 2; "
            f"break; default: {v} = {self.value(0)}; break; case 3: {v}--; }}\n",
            lambda: f"uint {v}s[4] = {{1, 2}};\n"
            + self.loop(lambda _: f"{v}s[{self.value(0)} & 3u] += {self.value(0)};")
            + f"uint {v} = {v}s[x & 3] - {v}s[1];\n",
            lambda: f"pair {v}p = {{9, 0}}; global const int *{v}at = a + x;\n"
            + self.loop(lambda _: f"widen(&{v}p, *{v}at); {v}at += 2;")
            + f"uint {v} = {v}p.high - {v}p.low;\n",
            lambda: f"uint {v} = 0;\nif {self.condition(0)} {{ "
            + "if {1} {{ {0} out[slot] += 1; }} else {{ {0} out[slot] ^= 2; }} }}\n".format(
                f"{v} = {self.value(1)};", self.condition(0)
            ),
            lambda: f"const uint {v}s[2] = {{{self.pick('5u', 'min(4u, 9u)')}, 7}};\nuint {v} = {v}s[x & 1];\n",
            lambda: f"bool {v}s[3] = {{0, 1}}; {v}s[{self.value(0)} % 3u] = {self.value(0)};\n"
            f"uint {v} = {v}s[x % 3];\n",
            lambda: f"uint {v} = 0;\nif {self.condition()} {{ {v} = {self.value()}; }} "
            f"else if {self.condition(0)} return;\n",
        )
        self.values.append(v)
        return text

    def chosen_array(self, _=False):
        v, other = self.name("v"), "(global const int *)f"
        text = f"uint {v} = 0; global const int *{v}p = {self.pick('a', f'{self.condition(0)} ? a : {other}')};\n"
        text += self.pick("", f"if {self.condition(0)} {v}p = {self.pick('a', other)};\n")
        move = self.pick("", f"if {self.condition(0)} {v}p = {other}; else if (x & 1) {v}p = a;")
        text += self.loop(lambda _: f"{move} {v} += {v}p[{self.index()}] >> 20;")
        text += f"global uint *{v}q = {self.condition(0)} ? out + slot : table + slot * n;\n*{v}q ^= {v};\n"
        self.values.append(v)
        return text

    def exchange(self, _=False):
        v, barrier = self.name("v"), "barrier(CLK_LOCAL_MEM_FENCE);\n"
        text = f"uint {v} = 0;\nfor (int turn = 0; turn < 2; turn++) {{\n"
        text += f"shared[me] = {self.value(1)} + {v};\n{barrier}"
        text += self.pick(
            lambda: self.loop(lambda j: f"{v} += shared[({j} + {self.pick('0', 'me')}) % members] * {self.value(0)};"),
            f"for (int s = members / 2; s > 0; s >>= 1) {{ if (me < s) shared[me] += shared[me + s]; {barrier}}}\n"
            f"{v} += shared[0];\n",
            lambda: f"{v} = shared[members - 1 - me];\n{barrier}"
            + self.guarded(f"atomic_add(&shared[{self.value(0)} % 4u], {v});")
            + f"\n{barrier}if (me == 1) {v} ^= shared[2];\n",
        )
        text += barrier + "}\n"
        self.values.append(v)
        return text

    def start_in_groups(self, rank):
        text = "local uint shared[64];\nconst int me = get_local_id(1) * 16 + get_local_id(0);\n"
        text += "const int members = get_local_size(0) * get_local_size(1), y = get_global_id(1);\n"
        text += f"const int x = {self.pick('get_group_id(0) * 16 + get_local_id(0)', 'get_global_id(0)')};\n"
        return text, "{ s.w, s.h }, group = { 16, 4 }" if rank else "{ s.w }, group = { 16 }"

    def result(self):
        return (
            f"out[slot] = out[slot] * {self.pick('0u', '3u')} + "
            + " + ".join(f"(uint){v}" for v in self.values[-3:])
            + ";\n"
        )

    def start(self, rank):
        t = self.pick("int", "int", "uint", "size_t")
        if rank == 2:
            text = f"const {t} gx = get_global_id(0), gy = get_global_id(1);\n"
            guard = self.pick("if (gx >= w || gy >= h) return;\n", "")
            return text + guard + "const int x = gx, y = gy;\n", "{ s.w, s.h }"
        text = f"{t} id = " + self.pick("get_global_id(0)", "get_group_id(0) * get_local_size(0) + get_local_id(0)")
        position = "const int x = id % w, y = id / w;\n" if rank == 1 else "const int x = id, y = 0;\n"
        return text + ";\nif (id >= w * h) return;\n" + position, "{ s.w * s.h }"


def write(seed, folder):
    """Writes a kernel and its template, and returns the template's path."""
    writer = Writer(seed)
    theme = writer.pick(*THEMES)
    rank = 0 if theme in ("bins", "one loop") else writer.pick(0, 0, 1, 2, 2)
    w, h, n = writer.pick(16, 19, 35), writer.pick(3, 6, 9) if rank else 1, writer.pick(5, 12, 19)
    if theme == "folds":
        w, h, n = (writer.pick(3, 9), 1, writer.pick(131, 200)) if rank == 0 else (w, min(h, 6), writer.pick(17, 32))
    if theme in ("windows", "one loop"):
        w, h, n = writer.pick(32, 37, 70), min(h, 3), writer.pick(18, 33, 43)
    if theme in ("bins", "group"):
        w, h, n = (writer.pick(512, 701), h, 5) if theme == "bins" else (32, 8 if rank else 1, n)
    start, items = writer.start_in_groups(rank) if theme == "group" else writer.start(rank)
    pieces = {
        "folds": [writer.fold, writer.fold, writer.sum_of_floats, writer.best],
        "bins": [writer.count_into_bins, writer.other],
        "windows": [writer.window],
        "memory": [writer.through_memory],
        "group": [writer.fold, writer.best, writer.exchange, writer.exchange, writer.sum_of_floats],
        "mixed": [writer.fold, writer.best, writer.search, writer.settle, writer.through_memory, writer.through_memory]
        + [writer.row, writer.other, writer.other, writer.sum_of_floats, writer.wrapping, writer.chosen_array],
    }
    if theme == "rows":
        body = writer.row()
    elif theme == "one loop":
        body = (
            writer.random.choice([writer.fold, writer.best, writer.sum_of_floats, writer.window])(True)
            + writer.result()
        )
    else:
        body = "".join(writer.random.choice(pieces[theme])(theme == "folds") for _ in range(writer.pick(1, 1, 2, 3)))
        body += writer.row(True) if theme == "folds" and writer.random.random() < 0.3 else ""
        body += (writer.count_into_bins() if theme == "bins" else "") + writer.result()
    length = (max(w, h) + 3) * (n + h + 3) + 300
    name = f"k{seed}"
    (folder / f"{name}.cl").write_text(
        HEAD.format(length=length) + start + "const int slot = y * w + x;\n" + body + "}\n"
    )
    (folder / f"{name}.lua").write_text(TEMPLATE.format(name=name, w=w, h=h, n=n, length=length, items=items))
    return folder / f"{name}.lua"
