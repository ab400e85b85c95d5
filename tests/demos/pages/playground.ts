import { expect, test } from "vitest";
import { seeNote, textOf } from "../visitor.ts";

const kernelOf = (body) =>
  `kernel void picture(float2 p<>, float time, float2 pointer, out float3 colour<>) { ${body} }`;
const hashOf = (kernel) => `#${new URLSearchParams({ kernel })}`;
const seeColour = (page, colour) =>
  page.waitForFunction(
    (colour) => `${document.getElementById("picture").getContext("2d").getImageData(9, 9, 1, 1).data}` === colour,
    { polling: 100 },
    colour,
  );

async function replaceText(page, text) {
  await page.focus(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.sendCharacter(text);
}

export default (site) => {
  test("a link runs nothing but its kernel, errors are shown as one types, and another link replaces it", async () => {
    const kernel = `${kernelOf("colour.g = 1;")} // </pre><img src=x onerror="globalThis.ran=1">`;
    const { page, problems, shows } = await site.open(`demo.html?name=playground&backend=cpu${hashOf(kernel)}`, () => {
      navigator.clipboard.writeText = async (text) => Object.assign(globalThis, { copied: text });
    });
    await page.setViewport({ width: 1280, height: 800 });
    await seeColour(page, "0,255,0,255");
    const [editor, picture] = await page.$$eval(".editor, #picture", (all) =>
      all.map((part) => part.getBoundingClientRect().toJSON()).sort((a, b) => a.x - b.x),
    );
    expect([editor.right < picture.left, editor.bottom < 800, picture.bottom < 800]).toEqual([true, true, true]);

    await page.focus(".cm-content");
    await page.keyboard.sendCharacter("kernel void f() { ran(1); } ");
    await shows(".errors", "kernel:1:");
    await page.waitForSelector(".cm-lintRange-error");
    expect(await textOf(page, "#source")).toBe(kernel);
    await page.click("#share");
    expect(await seeNote(page, "Copied")).toEqual({ kind: "success", beside: "share", isInView: true });
    const link = new URL(await page.evaluate(() => globalThis.copied));
    expect(new URLSearchParams(link.hash.slice(1)).get("kernel")).toBe(`kernel void f() { ran(1); } ${kernel}`);

    await page.click("#pause");
    await page.evaluate((hash) => location.assign(hash), hashOf(kernelOf("colour.b = 1;")));
    await seeColour(page, "0,0,255,255");
    await page.waitForFunction(() => document.querySelector(".errors").textContent === "");
    await page.evaluate(() => localStorage.clear());
    expect([await page.evaluate(() => globalThis.ran), ...problems]).toEqual([undefined]);
    await page.close();
  });

  test("the visitor's kernel is kept over a reload and a new visit, and the GLSL is what WebGL1 runs", async () => {
    // Only the default precision, which links have always had, gets so large a sine right.
    const kernel = kernelOf(`colour.r = abs(sin(time < -12345 ? 0 : 1e12) - ${Math.sin(Math.fround(1e12))}) < 1e-4;`);
    const { page, problems, shows } = await site.open("demo.html?name=playground&backend=cpu");
    const address = page.url();
    await shows("#figures", "cpu");
    await replaceText(page, kernel);
    await seeColour(page, "255,0,0,255");
    expect(page.url()).toBe(address + hashOf(kernel));
    await page.reload();
    await seeColour(page, "255,0,0,255");
    await page.goto(address.replace("cpu", "webgl1"));
    await seeColour(page, "255,0,0,255");
    await page.click("#panel summary");
    await shows("#glsl", "12345");
    expect(await textOf(page, "#glsl")).toMatch(/gl_Frag(Color|Data)/);
    expect(await textOf(page, "#glsl")).not.toContain("#version 300");
    expect(await textOf(page, "#source")).toBe(kernel);
    await page.evaluate(() => localStorage.clear());
    expect(problems).toEqual([]);
    await page.close();
  });

  test("neither editing a link's kernel nor going back to the sample loses the visitor's own", async () => {
    const [own, linked, edited] = ["own", "linked", "edited"].map((name) => `${kernelOf("")} // ${name}`);
    const { page, problems, shows } = await site.open("demo.html?name=playground&backend=cpu");
    const address = page.url();
    const see = (kernel) => shows("#source", kernel);
    const earlier = () => page.$$eval("#drafts :enabled", (options) => options.map(({ value }) => value));
    await see("Julia");
    await replaceText(page, "// half done");
    await replaceText(page, own);
    await see(own);
    await page.goto(address);
    await see(own);
    await page.evaluate((hash) => location.assign(hash), hashOf(linked));
    await see(linked);
    await replaceText(page, edited);
    await see(edited);
    expect(await earlier()).toEqual([own]);
    await page.evaluate(() => history.back());
    await see(own);

    await page.click("#reset");
    await see("Julia");
    await page.evaluate(() => history.back());
    await see(own);
    await page.goto(address);
    await page.waitForSelector("#drafts:not([hidden])");
    expect(await earlier()).toEqual([edited, own]);
    await page.select("#drafts", own);
    await see(own);
    await page.evaluate(() => localStorage.clear());
    expect(problems).toEqual([]);
    await page.close();
  });
};
