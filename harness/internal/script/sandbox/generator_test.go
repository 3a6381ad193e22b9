package sandbox

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// kind is what a generated variable always holds.
type kind int

const (
	anyKind kind = iota
	numberKind
	stringKind
	listKind // a short list of numbers, with no holes
	tableKind
	boxKind // an object with metamethods; see testdata/prelude.lua
	functionKind
	mutatorKind // a function that assigns to its upvalues
)

type variable struct {
	name     string
	kind     kind
	readOnly bool
}

// scope is what the code being generated may use.
type scope struct {
	variables []variable
	// firstWritable is the first variable that may be assigned. A function that
	// is called inside expressions leaves outer locals alone, because Lua does
	// not define when an expression reads them.
	firstWritable                    int
	nesting                          int
	inLoop, inCoroutine, inLongTable bool
	hasVarargs, hasArgTable          bool
}

// generator writes programs that end, and whose results Lua 5.1 defines.
type generator struct {
	*rand.Rand
	scope
	statementsLeft int
	serial         int
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), statementsLeft: 18}
	g.hasVarargs = true
	return g.padding() + g.localStatement() + ";\n" + g.localStatement() + ";\n" + g.block(3+g.IntN(6), g.emitVariables)
}

// expand chooses a template and fills it from left to right. $$ stands for a
// name that is unique to this use of the template, and $ with a letter for what
// placeholder gives.
func (g *generator) expand(depth int, templates ...string) string {
	rest, unique := templates[g.IntN(len(templates))], g.uniqueName()
	var out strings.Builder
	for {
		before, after, found := strings.Cut(rest, "$")
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case after[0] == '$':
			out.WriteString(unique)
		default:
			out.WriteString(g.placeholder(after[0], depth-1))
		}
		rest = after[1:]
	}
}

func (g *generator) placeholder(letter byte, depth int) string {
	if k := strings.IndexByte("anslto", letter); k >= 0 {
		return g.expression(kind(k), depth)
	}
	switch letter {
	case 'i':
		return strconv.Itoa(g.IntN(5))
	case 'k':
		return g.expand(0, "x", "y", "z")
	case 'c':
		return g.expand(0, "<", "<=", ">", ">=", "==", "~=")
	case 'm':
		return g.multipleValues(depth)
	case 'v':
		return g.values(depth)
	case 'f':
		return "function" + g.function(false)
	case 'b':
		return g.block(g.IntN(3), g.lastStatement)
	}
	panic("no placeholder $" + string(letter))
}

func (g *generator) uniqueName() string {
	g.serial++
	return "u" + strconv.Itoa(g.serial)
}

// commonName is one of a few, so that variables often hide each other.
func (g *generator) commonName() string { return string(rune('a' + g.IntN(7))) }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) valueKind() kind {
	return []kind{anyKind, anyKind, numberKind, numberKind, stringKind, listKind, tableKind, boxKind}[g.IntN(8)]
}

func (g *generator) declare(variables ...variable) { g.variables = append(g.variables, variables...) }

// find chooses a visible variable that fits.
func (g *generator) find(fits func(index int, v variable) bool) (variable, bool) {
	var found []variable
	for i, v := range g.variables {
		if fits(i, v) && !slices.ContainsFunc(g.variables[i+1:], func(later variable) bool { return later.name == v.name }) {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return variable{}, false
	}
	return found[g.IntN(len(found))], true
}

func (g *generator) findKind(k kind) (variable, bool) {
	return g.find(func(_ int, v variable) bool { return v.kind == k || k == anyKind && v.kind < functionKind })
}

func commaList(count int, part func(i int) string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, ", ")
}

var leaves = map[kind][]string{
	anyKind:    {"nil", "false", "true", "$i", "'s'", "nil", "false", "G$k"},
	numberKind: {"$i", "$i", "1$i", "-1$i", "0x1$i", "01$i", "1e1", "$i.0"},
	stringKind: {"'p'", `"q$i"`, "''", "[[r]]", `'\65\t'`},
	listKind:   {"{}", "{1, 2, 3}", "{three()}"},
	tableKind:  {"{}", "{x = 1}", "{4, 5, y = 6}"},
	boxKind:    {"box($i)"},
}

var branches = map[kind][]string{
	anyKind: {
		"$n", "$s", "$t", "$m", "($m)", "$f", "trace($a)", "($t).$k", "($t)[$n]", "($l)[$i]",
		"$a and $a", "$a or $a", "($a and $a)", "($a or $a)", "$a and $a or $a", "($a or $a) and $a", "not $i", "not ($s):len()", "not ($a)",
		"$n $c $n", "$s $c $s", "$o $c $o", "($a) == ($a)", "($a) ~= ($a)",
	},
	numberKind: {
		"$n + $i", "$i - $n", "(($n) * ($n)) % 101", "($n + $n) % -13", "- $n", "(($n) % 5) ^ 2", "math.floor(($n) / 3)", "'1$i' + $n",
		"#$l", "#($s)", "select('#', $v)", "trace($n)", "(pass($n, $v))", "(($a) and $n or $n)",
		"($o + $o)", "-$o", "($o).$k", "(($o):with($v))", "(($o)($v))",
	},
	stringKind: {
		"$s .. 'x'", "'y' .. $s .. 1$i", "(($n) + 1 - 1) .. ''", "($s .. $s):sub(1, 9)", "($s):upper()", "(($s):gsub('p', 'q'))",
		"type(($a))", "trace($s)", "(($a) and $s or $s)", "($o .. $s)", "table.concat({1$i, $s})",
	},
	listKind: {"{$n, $n}", "{$n, three()}", "{$n; $n, none()}", "{(three())}", "{$n, $n, $k = $m}", "(($a) and $l or $l)"},
	boxKind:  {"box($n)", "($o):plus($i)", "(($a) and $o or $o)"},
}

func (g *generator) expression(k kind, depth int) string {
	if v, ok := g.findKind(k); ok && (g.oneIn(4) || depth <= 0 && !g.oneIn(3)) {
		return v.name
	}
	switch {
	case depth <= 0:
		return g.expand(0, leaves[k]...)
	case k == tableKind:
		return g.constructor(depth)
	}
	return g.expand(depth, branches[k]...)
}

// multipleValues is an expression that may give any number of values.
func (g *generator) multipleValues(depth int) string {
	if fn, ok := g.findKind(functionKind); ok && depth >= 0 && g.oneIn(2) {
		return g.expand(depth, fn.name+"($n, $v)", fn.name+"($n)")
	}
	switch {
	case g.hasVarargs && g.oneIn(3):
		return "..."
	case g.hasArgTable && g.oneIn(2):
		return g.expand(0, "arg", "unpack(arg, 1, arg.n)")
	case depth <= 0:
		return g.expand(0, "three()", "none()", "pass(nil)", "pass'w'", "pass{}")
	}
	return g.expand(depth, "pass($v)", "unpack($l)", "select(2, $a, $v)", "($o):with($v)", "($o)($v)", "pass(pass)($v)",
		"($f)($n, $v)", "pcall($f, $n)", "($s):byte(1, 2)")
}

func (g *generator) values(depth int) string {
	return g.expand(depth+1, "$a", "$m", "$a, $a", "$a, $m", "$m, $a", "$a, $a, $m")
}

// constructor favours sizes around 50, the number of items stored at a time.
func (g *generator) constructor(depth int) string {
	var fields []string
	if !g.inLongTable && g.oneIn(6) {
		g.inLongTable = true
		defer func() { g.inLongTable = false }()
		for i := range []int{47, 48, 49, 50, 50, 51, 98, 99, 100, 150, g.IntN(260)}[g.IntN(11)] {
			if g.oneIn(40) {
				fields = append(fields, g.expand(2, "$k = $a", "[$i] = $a"))
			}
			item := strconv.Itoa(100 + i)
			if g.oneIn(20) {
				item = g.expression(anyKind, 1)
			}
			fields = append(fields, item)
		}
	}
	for range g.IntN(5) {
		fields = append(fields, g.expand(depth, "$a", "$a", "$m", "$k = $a", "$k = $m", "[$n] = $a", "[ $s ] = $m"))
	}
	if len(fields) == 0 {
		return "{}"
	}
	return "{" + strings.Join(fields, g.expand(0, ", ", ", ", "; ")) + g.expand(0, "}", "}", ",}")
}

// function gives parameters and a body. The first parameter is a number.
func (g *generator) function(mutates bool) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.scope = scope{variables: g.variables, firstWritable: g.firstWritable, nesting: g.nesting}
	if !mutates {
		g.firstWritable = len(g.variables)
	}
	first := g.commonName()
	parameters := []string{first}
	g.declare(variable{name: first, kind: numberKind})
	for range g.IntN(3) {
		parameters = append(parameters, g.commonName())
		g.declare(variable{name: parameters[len(parameters)-1]})
	}
	if g.oneIn(2) {
		parameters = append(parameters, "...")
		g.hasArgTable = g.oneIn(5)
		g.hasVarargs = !g.hasArgTable
	}
	return "(" + strings.Join(parameters, ", ") + ")\n" + g.padding() + g.block(g.IntN(4), g.returnStatement) + "end"
}

// padding sometimes uses up the low registers, or the 256 constants that an
// instruction can name directly.
func (g *generator) padding() string {
	switch g.IntN(40) {
	case 0:
		return "none{" + commaList(235+g.IntN(30), func(i int) string { return strconv.Itoa(1000 + i) }) + "};\n"
	case 1:
		count := 20 + g.IntN(60)
		names := commaList(count, func(int) string {
			name := g.uniqueName()
			g.declare(variable{name: name, kind: numberKind})
			return name
		})
		return "local " + names + " = " + commaList(count, strconv.Itoa) + ";\n"
	}
	return ""
}

// block gives statements in a new scope. last adds its ending in that scope.
func (g *generator) block(statements int, last func() string) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.nesting++
	var out strings.Builder
	for ; statements > 0 && g.statementsLeft > 0 && g.nesting < 6; statements-- {
		g.statementsLeft--
		out.WriteString(g.statement() + ";\n")
	}
	return out.String() + last()
}

func (g *generator) emitVariables() string {
	return "emit(" + commaList(4, func(int) string { return g.expression(anyKind, 0) }) + ");\n"
}

func (g *generator) returnStatement() string {
	if g.statementsLeft <= 0 || g.nesting > 5 {
		return g.expand(1, "return $a\n", "return $m\n")
	}
	g.statementsLeft--
	return g.expand(2, "", "return\n", "return $v\n", "return $m\n", "return $a\n", g.emitVariables()+"return $v\n")
}

func (g *generator) lastStatement() string {
	switch {
	case g.inLoop && g.oneIn(3):
		return g.expand(0, "", g.keepClosure()+";\n") + "break\n"
	case g.oneIn(25):
		return g.returnStatement()
	case g.oneIn(60):
		return "error('planned')\n"
	case g.oneIn(4):
		return ""
	}
	return g.emitVariables()
}

func (g *generator) statement() string {
	choices := []func() string{
		g.localStatement, g.localStatement, g.localStatement, g.assignment, g.assignment, g.assignment,
		g.definition, g.definition, g.loop, g.loop, g.branch, g.call, g.call, g.keepClosure, g.tableChange,
	}
	return choices[g.IntN(len(choices))]()
}

// valuesFor gives a value for each target. Those that take anything may get
// too few values or too many.
func (g *generator) valuesFor(targets []variable) string {
	typed := len(targets)
	for typed > 0 && targets[typed-1].kind == anyKind && g.oneIn(2) {
		typed--
	}
	var values []string
	for _, target := range targets[:typed] {
		values = append(values, g.expression(target.kind, g.IntN(4)))
	}
	if typed == 0 || g.oneIn(4) {
		values = append(values, g.values(1))
	}
	return strings.Join(values, ", ")
}

func names(variables []variable) string {
	return commaList(len(variables), func(i int) string { return variables[i].name })
}

func (g *generator) localStatement() string {
	locals := make([]variable, 1+g.IntN(2)*g.IntN(4))
	for i := range locals {
		locals[i] = variable{name: g.commonName(), kind: g.valueKind()}
	}
	defer g.declare(locals...)
	if len(locals) == 1 && locals[0].kind == anyKind && g.oneIn(3) {
		return "local " + names(locals)
	}
	return "local " + names(locals) + " = " + g.valuesFor(locals)
}

func (g *generator) findWritable() (variable, bool) {
	return g.find(func(i int, v variable) bool { return i >= g.firstWritable && !v.readOnly && v.kind < functionKind })
}

func (g *generator) assignment() string {
	targets := make([]variable, 1+g.IntN(2)*g.IntN(4))
	for i := range targets {
		target, ok := g.findWritable()
		if !ok || g.oneIn(3) {
			target = variable{name: g.expand(1, "G$k", "($t).$k", "($t)[$n]", "trace($t)[trace($s)]", "($o).$k")}
		}
		targets[i] = target
	}
	return names(targets) + " = " + g.valuesFor(targets) + "; emit(" + names(targets) + ")"
}

func (g *generator) definition() string {
	defined := variable{name: g.commonName(), kind: functionKind + kind(g.IntN(2))}
	function := func() string { return g.function(defined.kind == mutatorKind) }
	var text string
	switch unique := g.uniqueName(); g.IntN(6) {
	case 0, 1:
		text = "local " + defined.name + " = function" + function()
	case 2:
		// In its own body the name is the function, which must not be called.
		g.declare(variable{name: defined.name, readOnly: true})
		text = "local function " + defined.name + function()
	case 3:
		defined.name = unique + g.expand(0, ".t:m", ".t.m")
		text = "local " + unique + " = {t = {}}; function " + defined.name + function()
	case 4:
		defined.name = unique
		text = g.expand(0, "", "local "+unique+"; ") + "function " + unique + function()
	default:
		return g.expand(2,
			"local function $$(n, ...) if n <= 0 then return ... end return $$(n - 1, n, ...) end emit($$($i, $v))",
			"local function $$(n) if n <= 0 then return 0 end return n + $$(n - 1) end emit($$($i))")
	}
	g.declare(defined)
	return text + g.expand(2, "", "; emit("+defined.name+"($n, $v))")
}

func (g *generator) call() string {
	// A mutator may change any variable, so only another mutator or the main chunk calls it.
	if fn, ok := g.findKind(mutatorKind); ok && g.firstWritable == 0 {
		return g.expand(2, "emit("+fn.name+"($n, $v)); ", fn.name+"($n); ") + strings.TrimSuffix(g.emitVariables(), ";\n")
	}
	if g.inCoroutine {
		return g.expand(2, "emit(coroutine.yield($n, $v))")
	}
	return g.expand(4, "emit($v)", "emit($a)", "emit($t)", "emit($t)", "emit($n, $s)",
		"emit((pcall(function($$) keep(function() $$ = $$ + 1; return $$ end); return $$ + {} end, $n)))")
}

func (g *generator) keepClosure() string {
	if v, ok := g.findKind(numberKind); ok && !v.readOnly && g.oneIn(2) {
		return fmt.Sprintf("keep(function() %[1]s = %[1]s + 1; return %[1]s end)", v.name)
	}
	newest := g.variables[max(0, len(g.variables)-3):]
	return "keep(function() return " + names(slices.DeleteFunc(slices.Clone(newest), func(v variable) bool { return v.kind >= functionKind })) + " end)"
}

func (g *generator) branch() string {
	return g.expand(3, "do\n$bend", "if $a then\n$bend", "if $a then\n$belse\n$bend",
		"if $a then\n$belseif $a then\n$belse\n$bend", "if false then\n$belseif $a then\n$bend")
}

func (g *generator) loop() string {
	outer := g.scope
	defer func() { g.scope = outer }()
	body := func(last func() string, variables ...variable) string {
		g.declare(variables...)
		g.inLoop = true
		return g.block(g.IntN(4), last)
	}
	counter := g.uniqueName()
	count := fmt.Sprintf("%[1]s = %[1]s + 1; if %[1]s > 2 then break end\n", counter)
	switch g.IntN(5) {
	case 0:
		index := variable{name: g.commonName(), kind: numberKind}
		head := g.expand(2, "1, $i", "3, 1, -1", "'010', ' 0xc ', '01'", "($n) % 3, ($n) % 4", "(pass(1)), #$l, 2", "1, ($a) and 2 or 3, trace(1)")
		return "for " + index.name + " = " + head + " do\n" + body(g.lastStatement, index) + "end"
	case 1:
		head := g.expand(3, "while $a do\n", "while true do\n")
		return "local " + counter + " = 0; " + head + g.expand(2, "", "if $a then end\n") + count + body(g.lastStatement) + "end"
	case 2:
		until := func() string { return count + g.expand(3, "until $a") }
		return "local " + counter + " = 0; repeat\n" + body(until)
	}
	// Lua 5.1.5 itself miscompiles four or more expressions after "in".
	head := g.expand(2, "ipairs($l)", "upto", "upto, $i", "upto, 3, 1", "upto, 2, nil", "pass(upto)", "upto, pass(3, 1)",
		"pass(ipairs)($l)", "(pass(upto)), 2", "next, {$n}", "pairs{$k = $a}", "($s):sub(1, 2):gmatch('.')", "($a) and upto or upto, 1")
	if g.oneIn(6) {
		g.inLoop, g.inCoroutine, g.hasVarargs, g.hasArgTable = false, true, false, false
		head = "resumer(function()\n" + g.block(3, func() string { return g.expand(2, "coroutine.yield($n, $v)\n") }) + "end)"
		g.scope = outer
	}
	variables := make([]variable, 1+g.IntN(5))
	for i := range variables {
		variables[i].name = g.commonName()
	}
	return "for " + names(variables) + " in " + head + " do\n" + body(g.lastStatement, variables...) + "end"
}

// tableChange changes a table, often while walking it. What it emits does not
// depend on the order of the walk.
func (g *generator) tableChange() string {
	return g.expand(3,
		"local $$ = $l; if #$$ < 6 then table.insert($$, $n); table.insert($$, 1, $i); $$[#$$ + 1] = $i end emit($$)",
		"local $$ = $l; emit(table.remove($$)); emit(table.remove($$, 1)); $$[#$$] = nil; table.sort($$); emit($$, #$$)",
		"local $$ = $l; for i, v in ipairs($$) do if v % 2 == 0 then table.remove($$, i) end end emit($$)",
		"local $$, $$n = $t, 0; for k in pairs($$) do $$[k] = nil; $$n = $$n + 1 end emit($$n, next($$))",
		"local $$ = $t; for k, v in next, $$ do if type(v) == 'number' then $$[k] = v % 2 == 0 and v + 1 or nil end end emit($$)",
		"local $$, $$seen = {$n, $n, $k = $a, w = 1, unpack($l)}, {}; for k, v in pairs($$) do "+
			"if type(k) == 'string' then $$seen[k] = v else for _ = 0, $i do table.remove($$) end end end emit($$seen)",
	)
}
