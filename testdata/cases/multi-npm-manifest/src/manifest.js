const fs = require("fs");
const os = require("os");
const path = require("path");

const target = path.join(__dirname, "out", "manifest.json");

const manifest = {
  entry: path.resolve("src/index.js"),
  format: "cjs",
  minify: true,
  workers: os.availableParallelism(),
};
fs.writeFileSync(target, JSON.stringify(manifest, null, 2));
