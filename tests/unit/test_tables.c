// Text tables and their numbers: what is read, and what is refused.

#include "tests/support/testing.h"
#include "tuner/formats/arrays/data_file.h"
#include "tuner/formats/number.h"

// The table as "1,2;3,4;", or else the message.
static const char *outcome(const char *content, const char *type, const char *picks,
                           table_request how) {
  data_file f;
  data_array a = {element_type_named(type), 1 << 26};
  static text shown;
  text_free(&shown);
  kw_status status = data_file_open(&f, formatted("%s%s", write_file("t", content), picks));
  f.request.decimal = how.decimal;
  f.request.header = how.header;
  f.request.may_be_vector = how.may_be_vector;
  if (!status) status = data_file_read(&f, &a);
  for (size_t i = 0; !status && i < a.count; i++) {
    text_printf(&shown, "%s%c", element_format(a.type, a.bytes + i * a.type->size, 19).text,
                (i + 1) % a.extents[a.rank - 1] ? ',' : ';');
  }
  free(a.bytes);
  data_file_close(&f);
  return status ? error_text() : shown.data;
}

static const table_request matrix = {0}, vector = {.may_be_vector = true};

TEST(every_saving_of_a_matrix_reads_alike) {
  static const char *const savings[] = {
      "1.5,-2\n0.25,400\n",
      "\357\273\2771.5, -2\r\n0.25, 4e2",
      "1,5;-2\r0,25;400\r",
      "\"1,5\",\"-2\"\n\"0,25\",\"400\"\n",
      "1,5\t-2\n0,25\t400\t\n",
      "  1,5   -2\n  0,25  +400\n",
      "1.5,\t-2,\n.25,\t4.D2,\n",
      "Run 5, of 2024\n\na,b\n,\n1.5,-2\n# a \"note\n\n0.25,400 # last\n,,\n",
      "2024 results\n1.5,-2\n0.25,400\n",
      "My title,\n\"two\nlines\",\"say \"\"x\"\"\"\n1.5,-2\n0.25,400\n",
      "sep=;\nleft side;x2\n1,5;-2\n0,25;400\n",
      "time (s)  level (m)\n1.5 -2\n0.25 400\n",
  };
  for (size_t i = 0; i < COUNT_OF(savings); i++)
    assert_string_equal(outcome(savings[i], "f32", "", matrix), "1.5,-2;0.25,400;");
}

TEST(a_vector_is_a_row_or_a_column) {
  static const char *const savings[] = {"1.5,-0.25,3",
                                        "x\n1.5\n\n-0.25\n3\n",
                                        "1,5\n-0,25\n3\n",
                                        "a;b;c\n1,5;-0,25;3\n",
                                        "Run 5\nthe level\n1.5\n-0.25\n3\n",
                                        "1,5;\n-0,25;\n3;\n"};
  for (size_t i = 0; i < COUNT_OF(savings); i++)
    assert_string_equal(outcome(savings[i], "f64", "", vector), "1.5,-0.25,3;");
  assert_string_equal(outcome("nan\nINF\n-Infinity\nNaN", "f32", "", vector), "nan,inf,-inf,nan;");
  assert_string_equal(outcome("9007199254740993 1e3 2.0", "i64", "", vector),
                      "9007199254740993,1000,2;");
}

TEST(a_comma_is_settled_by_the_file_or_by_the_user) {
  assert_has(outcome("1,5\n2,25\n", "f32", "", vector), "t:1: column 1 is ambiguous");
  assert_has(outcome("1,5\n2\n", "f32", "", vector), "t:2: column 1 is ambiguous");
  assert_has(outcome("a\tb\n1,234\t5\n", "f32", "", matrix), "t:2: column 1 is ambiguous");
  assert_has(outcome("1,005\n12,345\n", "f32", "", vector), "separate thousands");
  assert_string_equal(outcome("1,5\n2,25\n", "f32", "", matrix), "1,5;2,25;");
  assert_string_equal(outcome("1,5\n2,25\n", "i32", "", vector), "1,5;2,25;");
  assert_string_equal(outcome("x\n1,5\n2,25\n", "f32", "", vector), "1.5,2.25;");
  assert_string_equal(outcome("1,5\n2,250\n", "f32", "", (table_request){.decimal = ','}),
                      "1.5,2.25;");
  assert_string_equal(outcome("1,05\n2,25\n", "f32", "", (table_request){.decimal = '.'}),
                      "1,5;2,25;");
}

TEST(columns_are_picked_by_name_or_number) {
  static const char table[] =
      "level\nSite,when,Level,note\nA 1,1970-01-02,2.5,\nB,1970-01-01 01:00:00.5+01,3,late\n";
  assert_string_equal(outcome(table, "f64", ":level", vector), "2.5,3;");
  assert_string_equal(outcome(table, "f64", ":3,2", matrix), "2.5,86400;3,0.5;");
  assert_string_equal(outcome("# t x\n2000-03-01 00:00 7\n", "i64", ":t,x", matrix),
                      "951868800,7;");
  assert_has(outcome(table, "f64", ":levl", vector), "did you mean 'Level'");
  assert_has(outcome(table, "f32", ":when", vector),
             "t:3: column 2 is '1970-01-02', a date, for which");
  assert_has(outcome(table, "f64", ":5", vector), "t:3: there is no column 5");
  assert_has(outcome(table, "f64", "", matrix), "t:3: column 1 is 'A 1', which is not a number");
  assert_has(outcome(table, "f64", ":when,flow", matrix), "unknown column 'flow'");
  assert_has(outcome("a,b\n", "f64", ":b", vector), "has no row of numbers");
  assert_has(outcome("x,x\n1,2\n", "f64", ":x", vector), "are both called 'x'");
}

TEST(a_header_of_numbers_is_settled_by_the_user) {
  static const char *const tables[] = {"Run 12\n0.0 1.5\n0.1 2\n", "time,450\n0,1.5\n1,2\n",
                                       ",0\n0,1.5\n1,2\n", "0,1\n7,1.5\n8,2\n",
                                       "name,2020,2021\na,1.5,7\nb,2,8\n"};
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    assert_has(outcome(tables[i], "f64", ":2", vector), "t:1: the line is ambiguous");
    assert_string_equal(outcome(tables[i], "f64", ":2", (table_request){.header = HEADER_YES}),
                        "1.5,2;");
  }
  assert_string_equal(outcome(tables[1], "f64", ":2", (table_request){.header = HEADER_NO}),
                      "450,1.5,2;");
  assert_string_equal(
      outcome("a,b\n0,1\n2.5,3\n", "f64", "", (table_request){.header = HEADER_YES}), "0,1;2.5,3;");
  assert_string_equal(outcome("0,1,2\n3,4,5\n", "f64", "", matrix), "0,1,2;3,4,5;");
}

TEST(a_column_is_not_read_against_the_evidence_of_the_others) {
  assert_has(outcome("id,v\n#17,10\nA,5\n", "f64", ":v", vector), "t:2: column 1 is ambiguous");
  assert_has(outcome("/a,1\n//srv/a,2\n", "f64", ":2", vector), "t:2: column 1 is ambiguous");
  assert_string_equal(outcome("\"#17\",10\n# B,7\nA,5\n", "f64", ":2", vector), "10,5;");
  assert_string_equal(outcome("1,10\n#2,7\n3,5\n", "f64", ":2", vector), "10,5;");
  assert_has(outcome("Results\n1,20\n3,40\n", "f64", ":1", vector), "t:2: column 1 is ambiguous");
  assert_has(outcome("n;price\n1.234;1,50\n987;2\n", "f64", ":n", vector), "its point could be");
  assert_has(outcome("n;price\n1,234;1.50\n987;2\n", "f64", ":n", vector), "its comma could be");
  assert_string_equal(outcome("n;price\n1.125;1,50\n0.5;2\n", "f64", ":n", vector), "1.125,0.5;");
}

TEST(nothing_ambiguous_is_passed_over) {
  static const named_text cases[] = {
      {"1,2,3\n4,5\n", "t:2: the rows are ragged: column 3 is missing"},
      {"1 2\n3 4 5\n", "t:2: the rows are ragged: column 3 is one too many"},
      {"a,b,c\n1.5,2\n", "t:2: the row has 2 columns, but the header above it has 3"},
      {"1.0,,3\n4,5,6\n", "t:1: column 2 is empty"},
      {"a,b,c\n1.0,2,\n", "t:2: column 3 is empty"},
      {"1.0,2.O\n3,4\n", "t:1: column 2 is '2.O'"},
      {"1.0,abc\n3,4\n", "t:1: column 2 is 'abc'"},
      {"a,b\n1.0,abc\n3,4\n", "t:2: column 2 is 'abc'"},
      {"a,b\nabc,def\n3.0,4\n5,x", "t:2: the line is ambiguous"},
      {"a,b\n\nabc,def\n3.0,4\n5,x", "t:5: column 2 is 'x'"},
      {"level\noffline\n5.5\n", "t:2: the line is ambiguous"},
      {"a,b\noffline\n1.5,2\n", "t:2: the line is ambiguous"},
      {"1\n#NV\n2\n", "t:2: column 1 is '#NV'"},
      {"#WERT!\n2\n", "t:1: column 1 is '#WERT!'"},
      {"x\n#¡DIV/0!\n2\n", "t:2: column 1 is '#"},
      {"1\n#Н/Д\n2\n", "t:2: column 1 is '#"},
      {"1\n#¿NOMBRE?\n", "t:2: column 1 is '#"},
      {"1\n#NEZNÁMO\n2\n", "t:2: column 1 is ambiguous"},
      {"1\n########\n2\n", "t:2: column 1 is ambiguous"},
      {"\"\"\n2\n", "t:1: column 1 is empty"},
      {"x\n1\n\"\"\n2\n", "t:3: column 1 is empty"},
      {"\xef\xbc\x91\n2\n", "t:1: column 1 is '"},
      {"n/a\n2\n", "t:1: column 1 is 'n/a'"},
      {"Err:502\n1\n2\n", "t:1: column 1 is 'Err:502'"},
      {"1\n#Name?\n2\n", "t:2: column 1 is ambiguous"},
      {"1\n#غير متوفر\n2\n", "t:2: column 1 is ambiguous"},
      {"1\n#N/A\n", "t:2: column 1 is '#N/A'"},
      {"\xe2\x88\x92"
       "1\n2\n",
       "t:1: column 1"},
      {"1,5;2.5\n", "t:1: column 2 is '2.5', with a point"},
      {"1.234,5;2\n", "t:1: column 1 is '1.234,5'"},
      {",a\n0,1.5\n", "t:1: column 1 has no name"},
      {"2023-02-29\n", "t:1: column 1 is '2023-02-29'"},
      {"01/02/2024\n", "write a date as"},
      {"2024-01-01\n45293\n", "mixes dates and numbers"},
      {"1e999\n", "which f64 cannot hold"},
      {"# nothing\n", "has no row of numbers"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *result = outcome(cases[i].name, "f64", "", matrix);
    assert_has(result, cases[i].content);
  }
  assert_has(outcome("1\n2.5\n", "i32", "", vector),
             "t:2: column 1 is '2.5', which i32 cannot hold");
  assert_has(outcome("time,level\n1,offline\n2,5.5\n", "f64", ":2", vector),
             "t:2: the line is ambiguous");
  assert_has(outcome("1,offline\n2,5.5\n", "f64", ":2", vector), "t:1: the line is ambiguous");
  assert_has(outcome("id,level\na,offline\nb,5.5\n", "f64", ":2", vector),
             "t:2: the line is ambiguous");
  assert_string_equal(outcome("####\n#TITLE\n1\n#TODO later\n#note\n2\n", "f64", "", vector),
                      "1,2;");
  assert_has(outcome("-1\n", "u8", "", vector), "which u8 cannot hold");
}

TEST(a_row_or_a_file_may_outgrow_the_window) {
  for (const char *separator = ",\n"; *separator; separator++) {
    text content = {0}, expected = {0};
    for (int i = 0; i < 300000; i++) {
      text_printf(&content, "%d.5%c", i, *separator);
      text_printf(&expected, "%d.5%c", i, i < 299999 ? ',' : ';');
    }
    assert_true(!strcmp(outcome(content.data, "f32", "", vector), expected.data));
    memset(content.data + 2000000, '7', 70000);
    assert_has(outcome(content.data, "f32", "", vector), "is longer than 64 KiB");
    text_free(&content);
    text_free(&expected);
  }
}

TEST(integers_are_exact_in_any_spelling) {
  assert_string_equal(outcome("18446744073709551615\n1.8446744073709551615e19\n9007199254740993.0\n"
                              "0.0000120D+7\n-0\n0e999\n1200e-2\n4.99999999999999999999999\n",
                              "u64", "", vector),
                      "18446744073709551615,18446744073709551615,9007199254740993,120,0,0,12,5;");
  assert_string_equal(outcome("-9223372036854775808\n9223372036854775807\n", "i64", "", vector),
                      "-9223372036854775808,9223372036854775807;");
  static const named_text refused[] = {{"u64", "18446744073709551616"},
                                       {"i64", "9223372036854775808"},
                                       {"i64", "-9223372036854775809"},
                                       {"i64", "9007199254740992.5"},
                                       {"i32", "1.0000000000000001"},
                                       {"i32", "1e-999"},
                                       {"i32", "1e999"},
                                       {"i8", "-129"},
                                       {"u16", "65536"},
                                       {"i32", "nan"},
                                       {"i64", "2030-01-01T00:00:00.5Z"},
                                       {"f32", "1e39"}};
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    assert_has(outcome(refused[i].content, refused[i].name, "", vector), "cannot hold");
}

// By way of a double, the first would be rounded twice, down to 1.
TEST(floats_are_rounded_once) {
  assert_string_equal(outcome("1.00000005960464477540\n", "f32", "", vector),
                      "1.000000119209289551;");
  float stored;
  assert_true(element_store(element_type_named("f32"),
                            numeric_of_signed((INT64_C(1) << 60) + (INT64_C(1) << 36) + 1),
                            &stored));
  assert_true(stored == 0x1.000002p60F);
}

TEST(the_spellings_of_c_alone_are_not_numbers) {
  static const char *const labels[] = {"0x10", "1e", "1e+", "nan(1)",    "infin",          "+-1",
                                       "1f",   ".",  "1,",  "2024-1-05", "2024-01-05T1:00"};
  for (size_t i = 0; i < COUNT_OF(labels); i++)
    assert_false(number_is_valid(labels[i], strlen(labels[i])));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_saving_of_a_matrix_reads_alike),
      cmocka_unit_test(a_vector_is_a_row_or_a_column),
      cmocka_unit_test(a_comma_is_settled_by_the_file_or_by_the_user),
      cmocka_unit_test(columns_are_picked_by_name_or_number),
      cmocka_unit_test(a_header_of_numbers_is_settled_by_the_user),
      cmocka_unit_test(a_column_is_not_read_against_the_evidence_of_the_others),
      cmocka_unit_test(nothing_ambiguous_is_passed_over),
      cmocka_unit_test(a_row_or_a_file_may_outgrow_the_window),
      cmocka_unit_test(integers_are_exact_in_any_spelling),
      cmocka_unit_test(floats_are_rounded_once),
      cmocka_unit_test(the_spellings_of_c_alone_are_not_numbers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
