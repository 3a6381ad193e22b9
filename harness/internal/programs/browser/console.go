package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A value is one of the page's, as DevTools describes it.
type value struct {
	Type, Subtype, Description, UnserializableValue, ObjectID string
	Value                                                     json.RawMessage
	Preview                                                   *struct {
		Overflow   bool
		Properties []struct{ Name, Type, Value string }
	}
}

// String writes it as a console would, on one line unless it is an error or a text.
func (v value) String() string {
	var text string
	if v.Type == "string" && json.Unmarshal(v.Value, &text) == nil {
		return text
	}
	isList := v.Subtype == "array" || v.Subtype == "typedarray"
	if v.Preview == nil || v.Subtype != "" && !isList {
		return cmp.Or(v.Description, v.UnserializableValue, string(v.Value), v.Type)
	}
	var parts []string
	for _, field := range v.Preview.Properties {
		if text = field.Value; field.Type == "string" {
			text = fmt.Sprintf("%q", text)
		}
		if !isList {
			text = field.Name + ": " + text
		}
		parts = append(parts, text)
	}
	if v.Preview.Overflow {
		parts = append(parts, "…")
	}
	if isList {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

type consoleCall struct {
	Type string
	Args []value
}

var placeholder = regexp.MustCompile(`%[sdifoOc]`)

// line fills in the placeholders of the first argument, and adds the arguments that are left.
func (c consoleCall) line() string {
	var words []string
	args := c.Args
	if len(args) > 0 && args[0].Type == "string" {
		format := args[0].String()
		args = args[1:]
		words = append(words, placeholder.ReplaceAllStringFunc(format, func(mark string) string {
			if len(args) == 0 {
				return mark
			}
			arg := args[0]
			if args = args[1:]; mark == "%c" { // a style
				return ""
			}
			return arg.String()
		}))
	}
	for _, arg := range args {
		words = append(words, arg.String())
	}
	if c.Type == "assert" {
		words = slices.Insert(words, 0, "Assertion failed:")
	}
	return strings.Join(words, " ")
}

func (p *Page) print(line string) { p.owner.Output([]byte(line + "\n")) }

func (p *Page) console(c consoleCall, from session) {
	if slices.ContainsFunc(c.Args, func(v value) bool { return v.ObjectID != "" }) { // or the page could never free it
		p.send(from, "Runtime.releaseObjectGroup", object{"objectGroup": "console"}, nil)
	}
	if c.Type != "endGroup" && c.Type != "clear" {
		p.print(c.line())
	}
}

// A complaint is what Chromium writes in the console about the page, such as a file that did not load.
type complaint struct {
	Entry struct{ Source, Level, Text, URL string }
}

func (p *Page) complain(c complaint) {
	switch e := c.Entry; {
	case e.Level != "error" || e.Source == "worker" || strings.HasSuffix(e.URL, "/favicon.ico"): // a worker is heard by itself
	case e.Source == "network" && strings.HasPrefix(e.Text, "Failed to load"):
		p.print(e.Text + ": " + e.URL)
	default:
		p.print(e.Text)
	}
}

// An Exception is one that nothing has caught.
type Exception struct {
	// Text has the stack too.
	Text string
	// Place is the file and line that threw it, or empty.
	Place string
}

type (
	thrown  struct{ ExceptionDetails *details }
	details struct {
		Text, URL  string
		LineNumber int // from 0
		Exception  *value
		StackTrace struct{ CallFrames []struct{ URL string } }
	}
)

func (d *details) exception() Exception {
	e := Exception{Text: d.Text}
	if d.Exception != nil {
		e.Text = d.Exception.String()
		if e.Text = "Uncaught " + e.Text; strings.Contains(d.Text, "(in promise)") {
			e.Text = strings.Replace(e.Text, " ", " (in promise) ", 1)
		}
	}
	address := d.URL
	if frames := d.StackTrace.CallFrames; len(frames) > 0 {
		address = cmp.Or(address, frames[0].URL)
	}
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		_, file := path.Split(u.Path)
		if e.Place = fmt.Sprint(cmp.Or(file, "index.html"), ":", d.LineNumber+1); !strings.Contains(e.Text, "\n    at ") {
			e.Text += "\n    at " + e.Place
		}
	}
	return e
}

func (p *Page) fail(e Exception) {
	if !p.hasThrown {
		p.hasThrown = true
		p.threw(e)
	}
	p.print(e.Text)
}
