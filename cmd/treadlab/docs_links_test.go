package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

func TestDocsLinksResolve(t *testing.T) {
	for _, p := range manual(t) {
		for _, link := range p.brokenLinks(t) {
			t.Errorf("%s: %s leads nowhere", strings.TrimPrefix(p.path, root), link)
		}
	}
}

func TestDocsLinksCanFail(t *testing.T) {
	dir := t.TempDir()
	putText(t, filepath.Join(dir, "b c.md"), "# The `lab:wait(d)` call\n## Twice\n## Twice\n")
	putText(t, filepath.Join(dir, "a.md"), `# Top
[good](#top) [good](b%20c.md#the-labwaitd-call) [good](<b c.md#twice-1>) [good](https://example.org/x) [good](.)

| [bad](gone.md) | ![bad](gone.png) |
|---|---|
| [bad](#gone) | [bad](b%20c.md#twice-2) <a href="inline.md"> |

<img src="block.png">
`)
	want := []string{"gone.md", "gone.png", "#gone", "b%20c.md#twice-2", "inline.md", "block.png"}
	if got := readPage(t, filepath.Join(dir, "a.md")).brokenLinks(t); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

var htmlLink = regexp.MustCompile(`\b(?:src|href)="([^"]*)"`)

func (p page) brokenLinks(t *testing.T) []string {
	var links []string
	p.walk(func(n ast.Node) {
		html := ""
		switch n := n.(type) {
		case *ast.Link:
			links = append(links, string(n.Destination))
		case *ast.Image:
			links = append(links, string(n.Destination))
		case *ast.RawHTML:
			html = string(n.Segments.Value(p.source))
		case *ast.HTMLBlock:
			html = p.html(n)
		}
		for _, found := range htmlLink.FindAllStringSubmatch(html, -1) {
			links = append(links, found[1])
		}
	})
	anchors := map[string][]string{}
	return slices.DeleteFunc(links, func(link string) bool {
		to, err := url.Parse(link)
		if err != nil || to.IsAbs() {
			return err == nil
		}
		target := p.path
		if to.Path != "" {
			target = filepath.Join(filepath.Dir(p.path), to.Path)
		}
		if _, err := os.Stat(target); err != nil || to.Fragment == "" || filepath.Ext(target) != ".md" {
			return err == nil
		}
		if anchors[target] == nil {
			anchors[target] = readPage(t, target).anchors()
		}
		return slices.Contains(anchors[target], to.Fragment)
	})
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchors are those that GitHub gives the page's headings.
func (p page) anchors() (all []string) {
	seen := map[string]int{}
	p.walk(func(n ast.Node) {
		if n.Kind() != ast.KindHeading {
			return
		}
		title := ""
		page{tree: n}.walk(func(n ast.Node) {
			if words, ok := n.(*ast.Text); ok {
				title += string(words.Value(p.source))
			}
		})
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		all = append(all, anchor)
	})
	return all
}
