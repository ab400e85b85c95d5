import { ArgumentError, ShapeError } from "brooklet";
import { fromMat, toMat } from "brooklet/cv";
import { assert } from "chai";
import { failure, range, same } from "../../support/check.ts";
import { group } from "../../support/harness.ts";
import { agree, opencv, photo, pictureOf, randomImage, upload } from "../../support/oracle.ts";

const test = group("cv, Mats", ["slow-on-gpu"]);

test("a Mat of every depth comes over, whole or as a region", async (gpu) => {
  const cv = await opencv();
  const dtypes = ["uint8", "int32", "uint16", "int16", "int32", "float32", "float64"];
  for (const [depth, dtype] of dtypes.entries())
    for (const channels of [1, 3]) {
      const values = range(20 * channels, (i) => (depth === 0 || depth === 2 ? 4 * i : i - 30));
      const mat = cv.matFromArray(4, 5, depth + 8 * (channels - 1), values);
      const region = mat.roi(new cv.Rect(1, 2, 3, 2));
      const [whole, part] = [fromMat(gpu, mat), fromMat(gpu, region)];
      for (const each of [mat, region]) each.delete();
      assert.deepEqual([part.dtype, part.shape], [dtype, channels === 1 ? [2, 3] : [2, 3, 3]]);
      same(whole, values);
      same(
        part,
        [11, 16].flatMap((at) => values.slice(at * channels, (at + 3) * channels)),
      );
    }
});

test("a stream goes to a Mat and back", async (gpu) => {
  const cv = await opencv();
  for (const [i, dtype] of ["uint8", "int32", "float32", "uint16", "int16"].entries()) {
    const picture = randomImage(i, [3, 5], [3, 1, 4][i % 3], dtype, [0, 200]);
    const mat = toMat(upload(gpu, picture), cv);
    assert.deepEqual(pictureOf(mat), picture);
    mat.delete();
  }
  const back = (src) => {
    const mat = toMat(src, cv);
    const stream = fromMat(gpu, mat);
    mat.delete();
    return stream;
  };
  await agree(gpu, await photo({ box: [200, 100, 31, 20] }), back, (_, src, dst) => src.copyTo(dst));
  await failure(() => toMat(gpu.zeros([2, 2], "uint32"), cv), ArgumentError, /but is uint32/);
  await failure(() => toMat(gpu.zeros([2, 2, 2, 2]), cv), ShapeError, /\[height, width\]/);
  await failure(() => fromMat(gpu, [1]), ArgumentError, /'mat' must be a Mat/);
});
