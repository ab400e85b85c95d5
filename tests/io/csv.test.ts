import { ArgumentError, ShapeError } from "brooklet";
import { FormatError, readCsv, writeCsv } from "brooklet/io";
import { expect, test } from "vitest";
import reference from "../reference/formats.json";
import { failure, range, seeded } from "../support/check.ts";
import { bytesOf, expectArray, gpu, numbersOf, textOf } from "./support.ts";

const read = (text, options) => readCsv(gpu, new Blob([text]), options);

/** The columns and the numbers on one line. */
async function shown(text, options) {
  const { columns, data } = await read(text, options);
  expect(data.shape[1]).toBe(columns.length);
  return `${columns}: ${numbersOf(data).join(" ")}`;
}

const CLEAN = "a,b,c\n1,2.5,\n-4,1250.25,6\n";

test.each([
  ["clean", CLEAN],
  ["with a byte-order mark and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["with CR alone, and none at the end", CLEAN.trim().replaceAll("\n", "\r")],
  ["in UTF-16 with tabs", Buffer.from(`\uFEFF${CLEAN.replaceAll(",", "\t")}`, "utf16le")],
  ["with semicolons and decimal commas", "a;b;c\n1;2,5;\n-4;1.250,25;6\n"],
  ["with Excel's line for the delimiter", "sep=|\na|b|c\n1|2.5|\n-4|1250.25|6\n"],
  ["with quotes, blanks and thousands", '"a", "b", "c"\n"1", 2.5 , N/A\n\u22124, "1,250.25", 6e0\n'],
  ["lined up with spaces", "  a       b    c\n  1     2.5  NaN\n -4 1250.25    6\n"],
  ["with blank lines", "\na,b,c\n\n1,2.5,\n \n-4,1250.25,6\n\n\n"],
  ["under a title", `Sales, by shop\n\n${CLEAN}`],
  ["under a sheet's padded notes", `Report,,\nYear:,2024,\n,,\n${CLEAN}`],
  ["away from the sheet's corner", ",,,,\n,a,b,c,\n,1,2.5,,\n,-4,1250.25,6,\n"],
  ["with comments, and the names in one", "# Made by hand\n# a,b,c\n1,2.5,#N/A\n# a gap\n-4,1250.25,6\n"],
  ["joined from two files", "a,b,c\n1,2.5,\na,b,c\n-4,1250.25,6\n"],
  ["without the empty cells at a row's end", "a,b,c\n1,2.5\n-4,1250.25,6\n"],
])("a table reads alike %s", async (_, file) => {
  expect(await shown(file)).toBe("a,b,c: 1 2.5 NaN -4 1250.25 6");
});

test.each([
  ["1,2\n3,4", {}, "0,1: 1 2 3 4"],
  ["0,1\n2,3", {}, "0,1: 0 1 2 3"],
  ["1,,2\n3,,4", {}, "0,1,2: 1 NaN 2 3 NaN 4"],
  ["a,b", {}, "a,b: "],
  ["a,b\n1,2", {}, "a,b: 1 2"],
  // As pandas writes rows of NaN.
  ["a,b\n,\n1.0,\n,\n", {}, "a,b: NaN NaN 1 NaN NaN NaN"],
  ["a\tb\n\t\n1.0\t2.0\n\t\n", {}, "a,b: NaN NaN 1 2 NaN NaN"],
  ["a b\n \n1.0 2.0\n", {}, "a,b: NaN NaN 1 2"],
  ['"a","b"\n"",""\n', {}, "a,b: NaN NaN"],
  ['"a" "b" "c"\n1.0 "" 3.0\n"" 5.0 6.0\n', {}, "a,b,c: 1 NaN 3 NaN 5 6"],
  ["0\n0.5\n1\n", {}, "0: 0 0.5 1"],
  [",\n1.0,2.0\n", {}, "0,1: NaN NaN 1 2"],
  ['"x, m"\n""\n1.0\n', { delimiter: "," }, "x, m: NaN 1"],
  ["x\n\n1\n\n# a note\n2\n\n", { skipBlankLines: false }, "x: NaN 1 NaN 2"],
  ["x\n1\n\n2\n", { skipBlankLines: true }, "x: 1 2"],
  ["x\n1\n# a note\n\n9\n2\n\n", { skiprows: [3, 4] }, "x: 1 2"],
  ["a,b\n1,2\n\n3,4", { skipBlankLines: false }, "a,b: 1 2 NaN NaN 3 4"],
  ['x\n1.5\n""\n2\n', {}, "x: 1.5 NaN 2"],
  ["A title\n\nTotal amount\n1\n2", {}, "Total amount: 1 2"],
  [",0,1\n0,5,6\n1,7,8", {}, "Unnamed: 0,0,1: 0 5 6 1 7 8"],
  ["a,a,a.1\ntrue,FALSE,-inf", {}, "a,a.2,a.1: 1 0 -Infinity"],
  ["land,2019,2020\nChad,5,6\nPeru,7,8", { usecols: [-1] }, "2020: 6 8"],
  ["0,1\n0,1\n5,6", { header: true }, "0,1: 0 1 5 6"],
  ['n,Note,v\n1,"a\nb, ""c""",2\n3,x;y,4', { usecols: ["V", 0] }, "v,n: 2 1 4 3"],
  ["2024-01-01,5\n2024-01-02,6", { usecols: [1] }, "1: 5 6"],
  ["a;b\n1.234;0,5", {}, "a,b: 1234 0.5"],
  ['a,b\n"1,234","12,34,567"', {}, "a,b: 1234 1234567"],
  ["a;b\n1,125;2", { decimal: "," }, "a,b: 1.125 2"],
  ["x\n1,5\n2,25", { delimiter: ";" }, "x: 1.5 2.25"],
  ["a,b\n?,-999.0\n1,2", { naValues: ["?", -999] }, "a,b: NaN NaN 1 2"],
  ["a,b\nkg,m\n1,2\nTotal,2\n\n", { skiprows: [1], skipfooter: 1 }, "a,b: 1 2"],
  ["7,8\na,b\n1,2", { skiprows: 1 }, "a,b: 1 2"],
  [Buffer.from("gr\xf6\xdfe \x80\n1", "latin1"), { encoding: "windows-1252" }, "größe €: 1"],
])("%j with %j is %s", async (file, options, expected) => {
  expect(await shown(file, options)).toBe(expected);
});

test.each([
  ["cut,x,y\nIdeal,1,2", {}, /line 2: the column "cut" holds text, such as "Ideal".*usecols: \["x", "y"\]/],
  ["cut,x\nIdeal,1", { usecols: ["cut"] }, /the column "cut" holds text/],
  ["a,b\n1,2\n3,#DIV/0!\n4,5", {}, /line 3: "#DIV\/0!" in the column "b" .*naValues/],
  ["x\nabout 1\n2\n3", {}, /line 2: "about 1" in the column "x"/],
  ["a,b\nkg,m\n1,2\n3,4", {}, /line 2: "kg" .*skiprows: \[1\]/],
  ["1,oops,3\n4,5,6\n7,8,9", {}, /line 1: .*could be a header or data/],
  ["2019,2020\n5,6", {}, /could be a header or data/],
  ["0,1,2\n7,8,9", {}, /could be a header or data/],
  ["0\n1.5\n2.0\n", {}, /could be a header or data/],
  ["Ann,30\nBob,40", { usecols: [1] }, /could be a header or data/],
  ["x\n1,5\n2,5", {}, /a title, or the name of one column/],
  ["a,b\n1,2,3\n4,5,6", {}, /a header that lacks a name/],
  ["a;b\n1,234;2", {}, /line 2: in "1,234" .*decimal/],
  ["a;b\n1.234;2", {}, /line 2: in "1.234" .*decimal/],
  ["a;b\n1.5;2", { decimal: "," }, /"1.5" does not have ","/],
  ["n,v\nA,1\nB,2\nTotal,3", { usecols: ["v"] }, /line 4: .*skipfooter/],
  ["n,v\nA,1\nB,2\nTotal,3\n,\n,\n", { usecols: ["v"], skipfooter: 1 }, /line 4: .*skipfooter: 3/],
  ["x\n1\n\n2\n", {}, /line 3: .*blank line could be an empty cell.*skipBlankLines/],
  ["a,b,c\n1,2,3\n4,5,6\n7,8", {}, /line 4: 3 fields are due, not 2; the file is cut short/],
  ["a,b\n1,2\n3,4,5\n6,7\n8,9", {}, /line 3: 2 fields are due, not 3/],
  ['a,b\n1,"2', {}, /line 2: a quote is not closed/],
  ["id\n1234567890123456789", {}, /more digits than float64 holds/],
  ["x\n1e999", {}, /outside the range/],
  [Buffer.from("gr\xf6\xdfe\n1", "latin1"), {}, /not UTF-8.*encoding/],
  ["\n\n", {}, /no rows/],
])("%j with %j is refused with its cause", async (file, options, message) => {
  await failure(() => read(file, options), FormatError, message);
});

test("short rows under a wide header cannot fill the memory", async () => {
  const file = `${range(2000, (i) => `c${i}`)}\n${"1\n".repeat(2000)}`;
  await failure(() => read(file, { delimiter: "," }), FormatError, /too many rows end this early/);
});

test("a table is float32, unless that would change a digit", async () => {
  const dtypeOf = async (cell) => (await read(`x\n${cell}`)).data.dtype;
  for (const cell of ["0.1", "16777216", "3.1415927", "1.5e30", "2.50000000000", "nan"])
    expect(await dtypeOf(cell), cell).toBe("float32");
  for (const cell of ["16777217", "1700000100", "48.8583701", "1e-50", "1e39", "1700000000.5"])
    expect([await dtypeOf(cell), await shown(`x\n${cell}`)], cell).toEqual(["float64", `x: ${Number(cell)}`]);
  expect(await shown("x\n16777217", { dtype: "float32" })).toBe("x: 16777216");
  expect(await shown("x\n16777217", { dtype: "int32" })).toBe("x: 16777217");
  await failure(() => read("x,y\n1,", { dtype: "int32" }), ArgumentError, /holds NaN/);
});

test("a column is taken by its name or its place", async () => {
  const { column } = await read(CLEAN);
  expect([column("b"), column(-3)].map(numbersOf).join(" ")).toBe("2.5,1250.25 1,-4");
  await failure(() => column("d"), ArgumentError, /no column "d"; the 3 columns are "a", "b", "c"/);
});

test("a file from NumPy's savetxt keeps its names and every bit", async () => {
  const { columns, data } = await readCsv(gpu, bytesOf(reference.savetxt.file));
  expect(columns).toEqual(["a", "b", "c", "d"]);
  expectArray(data, reference.savetxt);
});

test("written names stay text in a spreadsheet, and read back as they were", async () => {
  const columns = ["=1+1", "@a", "-b", "007", 'say "c", d', "größe", "'=x", "# n"];
  const file = await writeCsv(null, [[0.1, Number.NaN, Infinity, 4, 5, 6, 7, 8]], { columns });
  expect(textOf(file)).toBe(`\uFEFF"'=1+1","'@a","'-b","'007","say ""c"", d",größe,"''=x","# n"\n0.1,,inf,4,5,6,7,8\n`);
  expect((await readCsv(gpu, file)).columns).toEqual(columns);
  await failure(() => writeCsv(null, [[1, 2]], { columns: ["a"] }), ShapeError, /1 names/);
});

test("any numbers survive a round trip, with any delimiter", async () => {
  const random = seeded(7);
  const odd = [Number.NaN, Number.NaN, 0, 1, -0, -Infinity, 1.125, 2 ** 60, 1700000128];
  for (let trial = 0; trial < 200; trial++) {
    const [height, width] = [random.int(1, 5), random.int(1, 4)];
    const numbers = range(height * width, () =>
      random() < 0.4 ? random.pick(odd) : (random() - 0.5) * 10 ** random.int(-30, 30),
    );
    const x = gpu.stream(random.pick([Float32Array, Float64Array]).from(numbers), [height, width]);
    const columns = random.pick([undefined, range(width, (i) => `c${i}`)]);
    const file = await writeCsv(null, x, { columns, delimiter: random.pick([",", "\t", " ", ";"]) });
    const { data } = await readCsv(gpu, file);
    expect([data.shape, numbersOf(data)], textOf(file)).toEqual([x.shape, numbersOf(x)]);
  }
});
