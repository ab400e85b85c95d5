import "./products.ts";
import "./factors.ts";
