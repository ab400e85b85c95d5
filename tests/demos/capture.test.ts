import { afterEach, expect, test, vi } from "vitest";
import { capture } from "../../demos/common/capture.ts";

afterEach(() => vi.unstubAllGlobals());

test.each([
  ["NotFoundError", "none is connected"],
  ["NotAllowedError", "permission was refused"],
  ["NotReadableError", "another program"],
  ["AbortError", "the browser's words"],
])("a camera that fails with %s gets its cause", async (name, cause) => {
  const getUserMedia = () => Promise.reject(new DOMException("the browser's words", name));
  vi.stubGlobal("navigator", { mediaDevices: { getUserMedia } });
  await expect(capture({ video: true })).rejects.toThrow(cause);
});

test("a page on plain HTTP is told that the camera needs HTTPS", async () => {
  vi.stubGlobal("navigator", {});
  await expect(capture({ video: true })).rejects.toThrow("HTTPS");
});
