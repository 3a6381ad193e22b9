package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// LibDir is the name of a folder that holds modules.
const LibDir = "lib"

// libLevels is how many folders above a script's are searched for a LibDir.
const libLevels = 3

// ModuleDirs lists the folders that require searches for a script, in order.
func ModuleDirs(script string) []string {
	dir := filepath.Dir(script)
	dirs := []string{dir}
	for range libLevels + 1 {
		dirs = append(dirs, filepath.Join(dir, LibDir))
		dir = filepath.Join(dir, "..")
	}
	return dirs
}

func (s *State) findModule(name string) string {
	name = strings.NewReplacer(".", "/", `\`, "/").Replace(name)
	dirs := ModuleDirs(s.config.Path)
	for i, dir := range dirs {
		stems := []string{name, name + "/init"}
		if inLib, ok := strings.CutPrefix(name, LibDir+"/"); ok && i > 0 {
			stems = append(stems, inLib, inLib+"/init")
		}
		for _, stem := range stems {
			path := filepath.Join(dir, stem+".lua")
			if s.config.OnRequire != nil {
				s.config.OnRequire(path)
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return path
			}
		}
	}
	if library, _, _ := strings.Cut(name, "/"); s.config.Missing[library] != "" {
		s.Raise("module '%s' not found (%s)", name, s.config.Missing[library])
	}
	s.Raise("module '%s' not found: no %s.lua in %s, or in a %s folder there or up to %d folders above",
		name, name, filepath.ToSlash(dirs[0]), LibDir, libLevels)
	return ""
}

func (s *State) requireInto(loaded *lua.LTable) lua.LGFunction {
	loading := map[string]bool{}
	return func(ls *lua.LState) int {
		name := stringArg(ls, 1)
		if module := loaded.RawGetString(name); lua.LVAsBool(module) {
			return push(ls, module)
		}
		if loading[name] {
			s.Raise("module '%s' requires itself, directly or through others", name)
		}
		proto, err := s.config.Sources.compile(s.findModule(name))
		if err != nil {
			s.Raise("%v", err)
		}
		loading[name] = true
		defer delete(loading, name)
		if module := callOne(ls, s.fileFunction(proto), lua.LString(name)); module != lua.LNil {
			loaded.RawSetString(name, module)
		} else if loaded.RawGetString(name) == lua.LNil {
			loaded.RawSetString(name, lua.LTrue)
		}
		return push(ls, loaded.RawGetString(name))
	}
}
