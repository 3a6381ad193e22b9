package sandbox

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

const maxSyntaxDepth = 1000

// rewrite replaces the constructs that gopher-lua compiles or runs differently
// from Lua 5.1 with ones that it gets right.
func rewrite(chunk []ast.Stmt) error { return walk(reflect.ValueOf(chunk), 0) }

func walk(v reflect.Value, depth int) error {
	switch v.Kind() {
	case reflect.Interface:
		node, ok := v.Interface().(ast.PositionHolder)
		if !ok {
			return nil
		}
		if depth > maxSyntaxDepth {
			return &lua.CompileError{Line: node.Line(), Message: fmt.Sprintf("nested over %d levels deep", maxSyntaxDepth)}
		}
		v.Set(reflect.ValueOf(mend(node)))
		return walk(v.Elem(), depth+1)
	case reflect.Pointer:
		return walk(v.Elem(), depth)
	case reflect.Slice:
		for i := range v.Len() {
			if err := walk(v.Index(i), depth); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			if err := walk(field, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

func mend(node ast.PositionHolder) ast.PositionHolder {
	switch node := node.(type) {
	case *ast.StringConcatOpExpr:
		return concatCall(node)
	case *ast.UnaryLenOpExpr:
		return operatorCall(node, lengthMark, node.Expr)
	case *ast.NumberExpr:
		// Go's parser would read 010 as octal.
		if n, ok := parseNumber(node.Value); ok && strings.HasPrefix(node.Value, "0") {
			node.Value = strconv.FormatFloat(n, 'g', -1, 64)
		}
	case *ast.AssignStmt:
		if len(node.Lhs) > 1 {
			return assignInSteps(node)
		}
	}
	return node
}

func at[N ast.PositionHolder](model ast.PositionHolder, node N) N {
	node.SetLine(model.Line())
	node.SetLastLine(model.LastLine())
	return node
}

// concatCall turns a .. b .. c into one call.
func concatCall(chain *ast.StringConcatOpExpr) ast.Expr {
	var operands []ast.Expr
	var rest ast.Expr = chain
	for link, ok := chain, true; ok; link, ok = rest.(*ast.StringConcatOpExpr) {
		operands, rest = append(operands, link.Lhs), link.Rhs
	}
	return operatorCall(chain, concatMark, append(operands, rest)...)
}

func operatorCall(operation ast.Expr, mark string, operands ...ast.Expr) ast.Expr {
	switch last := operands[len(operands)-1].(type) {
	case *ast.FuncCallExpr:
		last.AdjustRet = true
	case *ast.Comma3Expr:
		last.AdjustRet = true
	}
	return at(operation, &ast.FuncCallExpr{Func: at(operation, &ast.StringExpr{Value: mark}), Args: operands, AdjustRet: true})
}

// assignInSteps evaluates every part of a multiple assignment before it stores
// any. gopher-lua stores into locals as it goes, so a, b = b, a loses a.
func assignInSteps(assign *ast.AssignStmt) ast.Stmt {
	places := at(assign, &ast.LocalAssignStmt{})
	values := at(assign, &ast.LocalAssignStmt{Exprs: assign.Rhs})
	declare := func(locals *ast.LocalAssignStmt) ast.Expr {
		name := fmt.Sprintf("(part %d)", len(places.Names)+len(values.Names))
		locals.Names = append(locals.Names, name)
		return at(assign, &ast.IdentExpr{Value: name})
	}
	var stores []ast.Stmt
	for _, target := range assign.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			places.Exprs = append(places.Exprs, field.Object, field.Key)
			field.Object, field.Key = declare(places), declare(places)
		}
		stores = append(stores, at(assign, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{declare(values)}}))
	}
	slices.Reverse(stores)
	steps := append([]ast.Stmt{places, values}, stores...)
	if len(places.Names) == 0 {
		steps = steps[1:]
	}
	return at(assign, &ast.DoBlockStmt{Stmts: steps})
}
