// Package driver runs planned tests on the code under test, with fizz's instrumentation and under
// ASan and UBSan. One driver serves all the functions of a file.
package driver

import (
	"context"
	"debug/elf"
	"errors"
	"slices"

	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
	"fizz/server/unit/plan"
)

// Driver is a built driver. It may be used concurrently.
type Driver struct {
	Plan    *plan.Plan
	Program *program.Program

	target *executor.Target
	// saySite is the site through which the driver talks.
	saySite   uint32
	symbols   symbols.Table
	constants []Block
	// functions has the names of the functions by their addresses.
	functions map[uint64]string
}

// open starts a built driver, to read its description.
func open(ctx context.Context, p *plan.Plan, path string) (*Driver, error) {
	target, err := executor.Load(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	d := &Driver{Plan: p, Program: target.Program, target: target}
	site := slices.IndexFunc(d.Program.Sites, func(s program.Site) bool { return s.Function == sayer })
	if site < 0 {
		return nil, errors.New("the driver is not instrumented; remove any flag for coverage or exclusions after --")
	}
	d.saySite = uint32(site)
	return d, d.readConstants(path)
}

// readConstants reads what pointers to string literals and to functions lead to.
func (d *Driver) readConstants(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, name := range []string{".rodata", ".data.rel.ro"} {
		if section := file.Section(name); section != nil {
			data, err := section.Data()
			if err != nil {
				return err
			}
			d.constants = append(d.constants, Block{At: section.Addr, Size: len(data), Data: data, State: Constant})
		}
	}
	all, err := file.Symbols()
	d.functions = map[uint64]string{}
	for _, symbol := range all {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			d.functions[symbol.Value] = symbol.Name
		}
	}
	return err
}

// Place returns the source of an instruction of the driver.
func (d *Driver) Place(code uint64) symbols.Frame {
	return d.symbols.Resolve(trace.Frame{Object: d.target.Path(), Address: code})[0]
}
