// A struct is passed, and returned, as an object with a stream or constant for each field.

import { ArgumentError } from "../../errors.js";
import type { Parameter } from "../../frontend/brook/signature.js";
import { describe, isHostArray } from "../host/data.js";
import { Stream } from "../stream.js";

/** The field of a struct argument that `path` leads to. */
export function pick(argument: unknown, path: readonly string[], what: string): unknown {
  let value = argument;
  for (const field of path) {
    if (
      typeof value !== "object" ||
      value === null ||
      value instanceof Stream ||
      isHostArray(value) ||
      !(field in value)
    ) {
      throw new ArgumentError(
        `${what} is missing: a struct is passed as an object with a property for each field, but this is ${describe(value)}`,
      );
    }
    value = (value as Record<string, unknown>)[field];
  }
  return value;
}

/** A parameter's streams in the form that it is passed in. */
export function assemble({ parts }: Parameter, streams: readonly Stream[]): unknown {
  if (parts[0].path.length === 0) return streams[parts[0].slot];
  type Tree = Record<string, unknown>;
  const root: Tree = {};
  const define = (tree: Tree, field: string, value: unknown): Tree =>
    Object.hasOwn(tree, field)
      ? tree
      : Object.defineProperty(tree, field, { value, enumerable: true, writable: true, configurable: true });
  for (const { path, slot } of parts) {
    path.reduce(
      (tree, field, depth) => define(tree, field, depth === path.length - 1 ? streams[slot] : {})[field] as Tree,
      root,
    );
  }
  return root;
}
