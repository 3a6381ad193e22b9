package peek

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// A Path names a value, as a Go expression would.
type Path struct {
	text string
	// root is game, or a package's name or path.
	root  string
	steps []step
	// isLength is for len(...).
	isLength bool
}

// A step is a field, an index or, with neither, [:].
type step struct {
	field string
	// index is as Go prints it, and isText says that it is a string.
	index            string
	hasIndex, isText bool
	// of is the path before it.
	of string
}

func (p *Path) String() string { return p.text }

// Parse reads a path. It knows no program.
func Parse(text string) (*Path, error) {
	p := &Path{text: text}
	e, err := parser.ParseExpr(text)
	if call, ok := e.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "len" && len(call.Args) == 1 {
		p.isLength, e = true, call.Args[0]
	}
	if err != nil || !p.take(e) {
		return nil, fmt.Errorf(`%q is no path. One starts with game or a package, goes on by .field, [0], ["key"] or [:], and may be within len()`, text)
	}
	slices.Reverse(p.steps)
	return p, nil
}

// UnmarshalText is Parse, for a manifest.
func (p *Path) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	if err == nil {
		*p = *parsed
	}
	return err
}

// take adds the steps from the last to the first.
func (p *Path) take(e ast.Expr) bool {
	add := func(s step, of ast.Expr) bool {
		s.of = types.ExprString(of)
		p.steps = append(p.steps, s)
		return p.take(of)
	}
	switch e := e.(type) {
	case *ast.Ident:
		p.root = e.Name
	case *ast.BasicLit:
		p.root, _ = strconv.Unquote(e.Value) // a number leaves it empty
	case *ast.SelectorExpr:
		return add(step{field: e.Sel.Name}, e.X)
	case *ast.SliceExpr:
		return e.Low == nil && e.High == nil && add(step{}, e.X)
	case *ast.IndexExpr:
		index, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(e.Index))
		if err != nil || index.Value == nil {
			return false
		}
		s := step{hasIndex: true, index: index.Value.ExactString(), isText: index.Value.Kind() == constant.String}
		if s.isText {
			s.index = constant.StringVal(index.Value)
		}
		return add(s, e.X)
	}
	return p.root != ""
}
