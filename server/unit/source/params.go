package source

import (
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fizz/server/unit/ctype"
)

var (
	arrayParam = regexp.MustCompile(`^[^(\[]*\[((?:static|const|restrict| )*)([^\]]*)\]`)
	digits     = regexp.MustCompile(`\d+`)
	suffixed   = regexp.MustCompile(`(\d)[uUlL]+`)
)

// declareParams merges what one declaration says of a function's parameters. The definition's names win.
func (l *loader) declareParams(f *Function, declaration *Node) {
	i := 0
	for _, n := range declaration.Inner {
		switch n.Kind {
		case "ParmVarDecl":
			if i == len(f.Params) {
				f.Params = append(f.Params, &Param{})
			}
			if n.Name != "" && (!f.Defined || declaration.Child("CompoundStmt") != nil) {
				f.Params[i].Name = n.Name
			}
			l.describeParam(f.Params[i], n)
			i++
		case "NonNullAttr":
			positions := digits.FindAllString(l.spell(n), -1)
			for k, p := range f.Params {
				p.NonNull = p.NonNull || len(positions) == 0 || slices.Contains(positions, strconv.Itoa(k+1))
			}
		}
	}
}

func (l *loader) describeParam(p *Param, n *Node) {
	p.written = n.Type.QualType
	p.NonNull = p.NonNull || n.Child("NonNullAttr") != nil || strings.Contains(n.Type.QualType, "_Nonnull")
	if n.Type.DesugaredQualType == "" {
		return // an array's type would have decayed
	}
	if array := arrayParam.FindStringSubmatch(l.spell(n)); array != nil {
		p.NonNull = p.NonNull || strings.Contains(array[1], "static")
		p.Declared = max(p.Declared, evaluate(array[2]))
	}
}

// evaluate returns the value of a simple constant expression, or 0. Go reads these as C does.
func evaluate(expression string) int {
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, suffixed.ReplaceAllString(expression, "$1"))
	if err != nil || result.Value == nil || result.Value.Kind() != constant.Int {
		return 0
	}
	value, _ := constant.Int64Val(result.Value)
	return int(value)
}

// inheritUses lets each parameter learn from those that it is passed on to.
func (l *loader) inheritUses() {
	// Few parameters are handed down through more functions than this.
	const depth = 4
	for range depth {
		for _, f := range l.file.Functions {
			for _, p := range f.Params {
				p.inherit()
			}
		}
	}
}

func (p *Param) inherit() {
	for _, to := range p.passedTo {
		p.AsString = p.AsString || to.AsString
		p.Freed = p.Freed || to.Freed
		p.Compared = p.Compared || to.Compared
		p.Selects = p.Selects || to.Selects
		p.Declared = max(p.Declared, to.Declared)
		if p.CastTo == nil && p.Type != nil && p.Type.PointsTo(ctype.Void) {
			p.CastTo = to.CastTo
		}
	}
}
