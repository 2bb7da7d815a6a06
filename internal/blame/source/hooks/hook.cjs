// Logs, or holds constant, the calls by which a project's JavaScript reads the machine. See hooks.go.
"use strict";

const crypto = require("node:crypto");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const root = path.resolve(process.env.SANDREPRO_ROOT) + path.sep;
const held = process.env.SANDREPRO_HOLD.split("\n");
const logged = new Set();

function isHeld() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 100 });
  const frames = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  for (const frame of frames) {
    let name = frame.getFileName() ?? "";
    // What a package does as it is loaded is not the doing of the line that requires it.
    if (name.startsWith("node:internal/modules/")) return false;
    if (name.startsWith("file:")) name = fileURLToPath(name);
    if (!name.startsWith(root) || name === __filename || name.includes("/node_modules/")) continue;
    const site = `${name.slice(root.length)}:${frame.getLineNumber()}`;
    if (!held[0] && !logged.has(site)) fs.appendFileSync(path.join(__dirname, "log"), `${site}\n`);
    logged.add(site);
    return held.includes(site);
  }
  return false;
}

// hold is given what the real call returned.
function wrap(owner, names, hold) {
  for (const name of names.split(" ").filter((name) => owner[name])) {
    owner[name] = new Proxy(owner[name], {
      apply: (real, self, args) => (isHeld() ? hold : (value) => value)(real.apply(self, args)),
    });
  }
}

switch (process.env.SANDREPRO_CAUSE) {
  case "time":
    wrap(Date, "now", () => 1e12);
    globalThis.Date = new Proxy(Date, {
      construct: (real, args, kind) => Reflect.construct(real, args.length === 0 && isHeld() ? [1e12] : args, kind),
    });
    wrap(globalThis, "Date", () => "");
    break;
  case "kernel":
    wrap(os, "release version", () => "1");
    break;
  case "domain_host":
    wrap(os, "hostname", () => "host");
    break;
  case "home":
    wrap(os, "homedir", () => "/");
    break;
  case "user_group":
    wrap(os, "userInfo", () => ({ uid: 0, gid: 0, username: "root", homedir: "/", shell: "/bin/sh" }));
    break;
  case "num_cpus":
    wrap(os, "availableParallelism", () => 1);
    wrap(os, "cpus", (cpus) => cpus.slice(0, 1));
    break;
  case "build_path":
    wrap(process, "cwd", () => "/proc/self/cwd");
    break;
  case "random":
    wrap(Math, "random", () => 0.5);
    wrap(crypto, "randomBytes", (bytes) => bytes?.fill(0));
    wrap(crypto, "randomUUID", (id) => id.replace(/\w/g, "0"));
    break;
}
require("node:module").syncBuiltinESMExports();
