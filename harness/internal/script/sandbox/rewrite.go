package sandbox

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

const (
	maxSyntaxDepth = 1000
	// maxConstructorItems is under the 511 batches that gopher-lua can number.
	maxConstructorItems = 25_500
)

// Names that no script can write.
const (
	nilLocal   = "(nil)" // the first local of every function, always nil
	breakLabel = "(break)"
)

// rewrite replaces the constructs that gopher-lua compiles or runs differently
// from Lua 5.1 with ones that it gets right. patchBytecode does the rest.
func rewrite(chunk []ast.Stmt) ([]ast.Stmt, error) {
	main := &ast.FunctionExpr{Stmts: chunk}
	main.SetLine(1)
	err := walk(reflect.ValueOf(main), 0, false)
	return main.Stmts, err
}

// walk rewrites a node after its children, so it never visits what it has made.
func walk(v reflect.Value, depth int, inLoop bool) error {
	switch v.Kind() {
	case reflect.Interface:
		node, ok := v.Interface().(ast.PositionHolder)
		if !ok {
			return nil
		}
		if problem := refusal(node, depth, inLoop); problem != "" {
			return &lua.CompileError{Line: node.Line(), Message: problem}
		}
		if err := walk(v.Elem(), depth+1, inLoop); err != nil {
			return err
		}
		v.Set(reflect.ValueOf(rewriteNode(node)))
	case reflect.Pointer:
		switch node := v.Interface().(type) {
		case *ast.WhileStmt, *ast.RepeatStmt, *ast.NumberForStmt, *ast.GenericForStmt:
			inLoop = true
		case *ast.FunctionExpr:
			inLoop = false
			node.Stmts = slices.Insert(node.Stmts, 0, ast.Stmt(at(node, &ast.LocalAssignStmt{Names: []string{nilLocal}})))
		}
		return walk(v.Elem(), depth, inLoop)
	case reflect.Slice:
		for i := range v.Len() {
			if err := walk(v.Index(i), depth, inLoop); err != nil {
				return err
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if err := walk(v.Field(i), depth, inLoop); err != nil {
				return err
			}
		}
	}
	return nil
}

// refusal says why a node cannot be compiled, or is empty.
func refusal(node ast.PositionHolder, depth int, inLoop bool) string {
	if depth > maxSyntaxDepth {
		return fmt.Sprintf("nested over %d levels deep", maxSyntaxDepth)
	}
	switch node := node.(type) {
	case *ast.BreakStmt:
		if !inLoop {
			return "no loop to break"
		}
	case *ast.NumberExpr:
		if _, ok := parseNumber(node.Value); !ok {
			return fmt.Sprintf("malformed number near %.40q", node.Value)
		}
	case *ast.TableExpr:
		items := 0
		for _, field := range node.Fields {
			if field.Key == nil {
				items++
			}
		}
		if items > maxConstructorItems {
			return fmt.Sprintf("a table constructor may list up to %d items", maxConstructorItems)
		}
	}
	return ""
}

func rewriteNode(node ast.PositionHolder) ast.PositionHolder {
	switch node := node.(type) {
	case *ast.StringConcatOpExpr:
		return concatCall(node)
	case *ast.UnaryLenOpExpr:
		return operatorCall(node, lengthMark, node.Expr)
	case *ast.ArithmeticOpExpr:
		if node.Operator == "%" {
			return operatorCall(node, moduloMark, node.Lhs, node.Rhs)
		}
	case *ast.NumberExpr:
		// gopher-lua would read 010 as octal, and 1e999 as NaN.
		n, _ := parseNumber(node.Value)
		node.Value = strconv.FormatFloat(n, 'g', -1, 64)
	case *ast.TableExpr:
		// A call in the last field would add list items even if it has a key.
		if last := len(node.Fields) - 1; last >= 0 && node.Fields[last].Key != nil {
			keepOneValue(node.Fields[last].Value)
		}
	case *ast.LogicalOpExpr:
		hideConstant(&node.Lhs)
	case *ast.UnaryNotOpExpr:
		hideConstant(&node.Expr)
	case *ast.IfStmt:
		hideConstant(&node.Condition)
	case *ast.LocalAssignStmt:
		// gopher-lua takes "local f = function" for "local function f", unless a
		// second value follows. Its parser gives only the latter a last line.
		if len(node.Exprs) == 1 && node.LastLine() == 0 && is[*ast.FunctionExpr](node.Exprs[0]) {
			node.Exprs = append(node.Exprs, at(node, &ast.NilExpr{}))
		}
	case *ast.AssignStmt:
		if !isPlainFieldStore(node) {
			return assignInSteps(node)
		}
	case *ast.BreakStmt:
		// gopher-lua's break leaves the upvalues of inner blocks open. Its goto closes them.
		return at(node, &ast.GotoStmt{Label: breakLabel})
	case *ast.WhileStmt:
		hideConstant(&node.Condition)
		return withBreakLabel(node)
	case *ast.RepeatStmt:
		hideConstant(&node.Condition)
		return withBreakLabel(node)
	case *ast.NumberForStmt:
		// gopher-lua refuses a numeral here.
		for _, bound := range []*ast.Expr{&node.Init, &node.Limit, &node.Step} {
			if *bound != nil && !is[*ast.NumberExpr](*bound) && !is[*ast.UnaryMinusOpExpr](*bound) && !callsOperator(*bound, lengthMark) {
				*bound = operatorCall(*bound, boundMark, *bound)
			}
		}
		return withBreakLabel(node)
	case *ast.GenericForStmt:
		return withBreakLabel(declareIterator(node), node)
	}
	return node
}

func is[T any](node ast.Expr) bool {
	_, ok := node.(T)
	return ok
}

func at[N ast.PositionHolder](model ast.PositionHolder, node N) N {
	node.SetLine(model.Line())
	node.SetLastLine(model.LastLine())
	return node
}

// hideConstant turns a constant that is tested into "nilLocal or constant".
// gopher-lua compiles the bare constant to a bare jump or to nothing, and it
// jumps to the wrong place from the end of a loop that begins with a jump.
func hideConstant(tested *ast.Expr) {
	if constant := *tested; is[ast.ConstExpr](constant) {
		*tested = at(constant, &ast.LogicalOpExpr{Operator: "or", Lhs: at(constant, &ast.IdentExpr{Value: nilLocal}), Rhs: constant})
	}
}

func withBreakLabel(loop ...ast.Stmt) ast.Stmt {
	return at(loop[0], &ast.DoBlockStmt{Stmts: append(loop, at(loop[0], &ast.LabelStmt{Name: breakLabel}))})
}

// declareIterator moves the values after "in" to three locals. gopher-lua
// leaves a missing one unset, and overwrites some while it computes others.
func declareIterator(loop *ast.GenericForStmt) ast.Stmt {
	locals := at(loop, &ast.LocalAssignStmt{Names: []string{"(iterator)", "(state)", "(control)"}, Exprs: loop.Exprs})
	loop.Exprs = nil
	for _, name := range locals.Names {
		loop.Exprs = append(loop.Exprs, at(loop, &ast.IdentExpr{Value: name}))
	}
	return locals
}

// concatCall turns a .. b .. c into one call. b .. c is a call already.
func concatCall(concat *ast.StringConcatOpExpr) ast.Expr {
	if callsOperator(concat.Rhs, concatMark) {
		return operatorCall(concat, concatMark, slices.Insert(concat.Rhs.(*ast.FuncCallExpr).Args, 0, concat.Lhs)...)
	}
	return operatorCall(concat, concatMark, concat.Lhs, concat.Rhs)
}

func callsOperator(expr ast.Expr, mark string) bool {
	call, ok := expr.(*ast.FuncCallExpr)
	return ok && is[*ast.StringExpr](call.Func) && call.Func.(*ast.StringExpr).Value == mark
}

func operatorCall(operation ast.Expr, mark string, operands ...ast.Expr) ast.Expr {
	keepOneValue(operands[len(operands)-1])
	return at(operation, &ast.FuncCallExpr{Func: at(operation, &ast.StringExpr{Value: mark}), Args: operands, AdjustRet: true})
}

// keepOneValue does what brackets around a call or ... do.
func keepOneValue(expr ast.Expr) {
	switch expr := expr.(type) {
	case *ast.FuncCallExpr:
		expr.AdjustRet = true
	case *ast.Comma3Expr:
		expr.AdjustRet = true
	}
}

// isPlainFieldStore reports whether assign is like t.x = v, which gopher-lua gets right.
func isPlainFieldStore(assign *ast.AssignStmt) bool {
	field, ok := assign.Lhs[0].(*ast.AttrGetExpr)
	return ok && len(assign.Lhs) == 1 && len(assign.Rhs) == 1 && (is[*ast.IdentExpr](field.Object) || is[*ast.AttrGetExpr](field.Object))
}

// assignInSteps evaluates every part of an assignment before it stores any.
// gopher-lua computes a value in the local that it is meant for, so a, b = b, a
// loses a, and s = s .. "x" overwrites the locals after the parameter s.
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
