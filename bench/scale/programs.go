package scale

import "fmt"

// frame has a branch that nothing can take, so that fizz uses all its time.
const frame = `extern int __VERIFIER_nondet_int(void);
int never, total, values[8];
%s
int main(void) {
%s
  if (never) return 1;
  return 0;
}
`

// readingProgram reads that many values on every run, and tests each at the same site.
func readingProgram(values int) string {
	return fmt.Sprintf(frame, "", fmt.Sprintf(`  for (int i = 0; i < %d; i++)
    if (__VERIFIER_nondet_int() > 1000) total++;`, values))
}

// branchingProgram reads eight values, and evaluates that many conditions on every run, each at
// a site of its own. They repeat, so that a larger program is no harder to cover.
func branchingProgram(sites int) string {
	const perFunction, distinct = 100, 200
	var functions, body []byte
	for i := range 8 {
		body = fmt.Appendf(body, "  values[%d] = __VERIFIER_nondet_int();\n", i)
	}
	for first := 0; first < sites; first += perFunction {
		body = fmt.Appendf(body, "  from%d();\n", first)
		functions = fmt.Appendf(functions, "void from%d(void) {\n", first)
		for site := first; site < min(sites, first+perFunction); site++ {
			k := site % distinct
			operator := []string{"<", "==", ">"}[k%3]
			functions = fmt.Appendf(functions, "  if (values[%d] %s %d) total += %d;\n", k%8, operator, 37*k, k%5+1)
		}
		functions = append(functions, "}\n"...)
	}
	return fmt.Sprintf(frame, functions, body)
}
