package home

// store is something in a home that a build needs and that holds nothing compiled
// from the project: a setting, a toolchain or downloads. All else starts empty.
type store struct {
	// path is relative to the home.
	path string
	// units matches what never changes once it is there, such as one downloaded
	// package. Where a store has to be writable, these are linked and the rest is
	// copied. A store with no units is always one read-only link.
	units string
	// idle matches more that is linked, if there is no network to bring it up to date.
	idle string
	// unpacked is a folder that the tool fills again from the rest, with no network.
	// It is left out, since a tool that works in a linked folder sees its real path.
	unpacked string
	// users are the files by which a source shows that it uses the store. Making a
	// store writable takes time, so other sources get it read-only or empty.
	users []string
	// restless marks a store whose tool writes to it even when it downloads nothing,
	// if only to unpack a package, or before it finds that it lacks the network.
	restless bool
	// searched marks a store that scripts look through with find(1), which follows no
	// link. It is copied if it is small.
	searched bool
	// entered marks a store in whose folders tools work. Those are bound at their own
	// paths, which are the ones that a build knows to remap.
	entered bool
	// added marks what a prepared home has beside the known stores. Its large files are its units.
	added bool
	// login marks credentials, which only a command with the network gets.
	login bool
}

const goModules = "go/pkg/mod"

func stores() []store {
	goModule, cargo := []string{"go.mod"}, []string{"Cargo.toml"}
	node, maven := []string{"package.json"}, []string{"pom.xml"}
	gradle := []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
	all := []store{
		{path: goModules, units: "{**/*?@v[0-9]*,cache/download/**/*.{zip,mod,ziphash}}", idle: "cache/{vcs,download/sumdb,download/**/*.info}", users: goModule, restless: true},
		{path: "go/pkg/sumdb", units: "-", users: goModule, restless: true},
		{path: "go/bin", units: "*", restless: true},
		{path: ".cargo/bin", units: "*", restless: true},
		{path: ".cargo/registry", units: "cache/*/*", unpacked: "src", idle: "index/*/{.cache,.git}", users: cargo, restless: true},
		{path: ".cargo/git", units: "{checkouts/*/*,db/*/objects/*/*}", idle: "db/*", users: cargo, restless: true, entered: true},
		{path: ".rustup", units: "toolchains/*", entered: true},
		{path: ".npm/_cacache", units: "content-v2/*/*/*/*", users: node, restless: true},
		{path: ".m2/repository", units: "**/*.{jar,pom,sha1,md5,zip,gz,exe,war,aar}", users: maven, restless: true, searched: true},
		{path: ".m2/wrapper", units: "dists/*/*", users: maven},
		{path: ".gradle/caches/modules-2", units: "files-2.1/*/*/*/*", users: gradle, restless: true, searched: true},
		{path: ".gradle/wrapper", units: "dists/*/*/{*.zip,*/*}", users: gradle, restless: true},
		{path: ".gradle/jdks", units: "{*/*,*.gz}", users: gradle, restless: true},
		{path: ".cache/node/corepack", units: "v1/*/*", users: node},
		{path: ".cache/node-gyp", units: "*", users: node},
		{path: ".cache/yarn", units: "*/npm-*", users: []string{"yarn.lock"}, restless: true},
		{path: ".yarn/berry/cache", units: "*.zip", users: []string{"yarn.lock"}, restless: true, searched: true},
		{path: ".local/share/pnpm/store", units: "*/files/*/*", users: []string{"pnpm-lock.yaml"}, restless: true},
		{path: ".local/bin", units: "*", restless: true},
		{path: ".local/lib", units: "{python*/site-packages/*,[!p]*,p[!y]*}"},
	}
	for _, path := range []string{
		".gitconfig", ".config/git", ".config/go/env", ".cargo/config", ".cargo/config.toml", ".cargo/env",
		".npmrc", ".yarnrc", ".yarnrc.yml", ".m2/settings.xml", ".m2/toolchains.xml",
		".gradle/gradle.properties", ".gradle/init.d", ".gradle/init.gradle", ".config/pip", ".pip", ".config/uv",
		".tool-versions", ".config/mise",
	} {
		all = append(all, store{path: path})
	}
	for _, path := range []string{
		".nvm", ".volta", ".pyenv", ".rbenv", ".rvm", ".jenv", ".sdkman", ".asdf", ".opam", ".ghcup",
		".gem", "sdk", "go/src", ".local/share/mise", ".local/share/fnm", ".local/share/gem",
		".local/share/uv/python", ".local/share/uv/tools", ".local/share/pipx", ".local/pipx",
	} {
		all = append(all, store{path: path, entered: true})
	}
	for _, path := range []string{".netrc", ".ssh", ".git-credentials", ".cargo/credentials.toml", ".m2/settings-security.xml"} {
		all = append(all, store{path: path, login: true})
	}
	return all
}
