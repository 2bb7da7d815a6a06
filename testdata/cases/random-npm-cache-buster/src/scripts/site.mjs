import { readFileSync, writeFileSync } from "node:fs";
import { token } from "./token.mjs";

const started = Date.now();
const page = readFileSync("index.html", "utf8");
writeFileSync("out/index.html", page.replace("@TOKEN@", token()));
console.log(`done in ${Date.now() - started} ms`);
