import "./files.ts";
import "./products.ts";
import "./factors.ts";
import "./sparse.ts";
import "./iterative.ts";
import "./equations.ts";
import "./decompositions.ts";
