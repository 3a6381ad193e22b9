package starter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A nodePackage is a package.json.
type nodePackage struct {
	Main                          string
	Scripts                       struct{ Start, Dev, Build string }
	Dependencies, DevDependencies map[string]string
}

const (
	usualPort = 3000
	// filesPort is where the lab's own choice of server gives a page that the game's does not.
	filesPort = 8000
	// Ubuntu's chromium is a snap, which cannot run in a peer.
	installChrome = `if ! command -v chromium && ! command -v google-chrome; then
  curl -fsSL -o "$RUNNER_TEMP/chrome.deb" https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb
  ` + aptInstall + `"$RUNNER_TEMP/chrome.deb"
fi`
)

var (
	runsNode = regexp.MustCompile(`^\s*(?:node|nodemon)\s+([\w./-]+)\s*$`)
	runsVite = regexp.MustCompile(`^\s*vite(\s+(dev|serve))?(\s+-[^&|;]*)?\s*$`)
	// As in listen(8080), PORT || 8080, and port = 8080.
	portInCode = regexp.MustCompile(`(?i)(?:\.listen\(|\bport\b["')\]\s]*(?:\|\||\?\?|=|:))\s*["']?(\d{2,5})\b`)
	// A server of websockets that opens the port itself gives no files.
	socketsOnly = regexp.MustCompile(`Server\(\s*\{[^}]*\bport\b`)
)

// webGame knows a Node server, a page, or both.
func (f folder) webGame() (*game, error) {
	var pkg nodePackage
	text, err := f.text("package.json")
	if err != nil {
		return nil, err
	} else if text != "" {
		if err := json.Unmarshal([]byte(text), &pkg); err != nil {
			return nil, fmt.Errorf("%s%s: %w", f.path("package.json"), lineOfError(text, err), err)
		}
	}
	g := &game{Kind: "a browser game", script: "browser.lua.tmpl"}
	entry, err := g.findServer(f, pkg)
	if err != nil {
		return nil, err
	}
	pages := f.pageFolder()
	serveFiles := []string{"python3", "-m", "http.server", strconv.Itoa(filesPort), "--directory"}
	switch {
	case g.Command == nil && !f.has("index.html") && (text == "" || pages == ""):
		return nil, nil
	case g.Command == nil:
		g.Command, g.PagePort = slices.Concat(serveFiles, []string{asArgument(pages)}), filesPort
		g.needs("install Python 3, which is to serve the page", "python3")
	case pages == "" && !g.ByAddress:
		g.Kind, g.script = "a Node server", "server.lua.tmpl"
	case socketsOnly.MatchString(entry) && g.Port != filesPort:
		g.Command, g.PagePort = slices.Concat([]string{"sh", "-c", strings.Join(serveFiles, " ") + ` "$0" & exec "$@"`, asArgument(pages)}, g.Command), filesPort
		g.needs("install Python 3, which is to serve the page", "python3")
	default:
		g.PagePort = g.Port
	}
	if g.PagePort != 0 {
		g.needs("install Chromium, as with `sudo apt install chromium`; see docs/browser.md for Ubuntu", "chromium", "google-chrome")
		g.install = append(g.install, installChrome)
	}
	if len(pkg.Dependencies)+len(pkg.DevDependencies) > 0 {
		install := "npm install"
		if f.has("package-lock.json") {
			install = "npm ci"
		}
		if g.install = append(g.install, install); !f.has("node_modules") {
			g.first = append(g.first, install)
		}
	}
	if pkg.Scripts.Build != "" && !g.ByAddress {
		g.install, g.first = append(g.install, "npm run build"), append(g.first, "npm run build, unless the game is built")
	}
	return g, nil
}

// findServer sets the command and the port, if there is a server, and gives the code of its first file if that is known.
func (g *game) findServer(f folder, pkg nodePackage) (code string, err error) {
	var entry string
	name, line := "start", pkg.Scripts.Start
	if line == "" && !f.has("server.js") {
		name, line = "dev", pkg.Scripts.Dev
	}
	switch m := runsNode.FindStringSubmatch(line); {
	case m != nil:
		entry = m[1]
	case runsVite.MatchString(line):
		g.Command, g.ByAddress = []string{"node", "node_modules/vite/bin/vite.js", "--clearScreen", "false", "--host", "--port", strconv.Itoa(usualPort)}, true
	case line != "":
		g.Command = []string{"npm", "run", name, "--no-update-notifier"}
	case f.has("server.js"):
		entry = "server.js"
	case pkg.Main != "": // which may as well be the page's code
		if code, err = f.text(pkg.Main); strings.Contains(code, ".listen(") || socketsOnly.MatchString(code) {
			entry = pkg.Main
		}
	}
	if entry != "" {
		g.Command = []string{"node", asArgument(entry)}
	}
	if err != nil || g.Command == nil {
		return "", err
	}
	g.needs("install Node, as with `sudo apt install nodejs npm`", "node")
	for _, word := range append([]string{entry, entry + ".js", entry + "/index.js"}, strings.Fields(line)...) {
		if code == "" && err == nil && !strings.HasPrefix(word, "/") {
			code, err = f.text(word)
		}
	}
	if m := portInCode.FindStringSubmatch(line + "\n" + code); m != nil && !g.ByAddress {
		g.Port, _ = strconv.Atoi(m[1]) // it is digits
	}
	g.Port = cmp.Or(g.Port, usualPort)
	return code, err
}

// pageFolder gives the nearest that has an index.html, or "".
func (f folder) pageFolder() string {
	const deepest = 3
	for names := []string{"."}; len(names) > 0; names = names[1:] {
		if f.has(path.Join(names[0], "index.html")) {
			return names[0]
		} else if strings.Count(names[0], "/") < deepest-1 {
			names = append(names, f.within(names[0])...)
		}
	}
	return ""
}

// lineOfError gives a colon and the line of an error in some JSON.
func lineOfError(text string, err error) string {
	var offset int64
	switch err := err.(type) { //nolint:errorlint // Unmarshal wraps nothing
	case *json.SyntaxError:
		offset = err.Offset
	case *json.UnmarshalTypeError:
		offset = err.Offset
	}
	return fmt.Sprint(":", 1+strings.Count(text[:offset], "\n"))
}
