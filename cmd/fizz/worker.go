package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"fizz/server/network/broker"
	"fizz/server/network/remote"
	"fizz/server/results/status"
	"fizz/server/target/executor"
)

func workerCommand(ops *operands) *cli.Command {
	return &cli.Command{
		Name:      "worker",
		Usage:     "run inputs for campaigns on other machines",
		UsageText: "fizz worker --connect URL [flags] TARGET [-- ARGS]",
		Description: `A worker serves every campaign on the same target file with the same ARGS, until it is interrupted.

Example:
   fizz fuzz --listen :4222 --jobs 0 program.fizz
   fizz worker --connect nats://127.0.0.1:4222 program.fizz`,
		Flags: append(connectFlags(), cwdFlag(), inputNameFlag(), inputArgsFlag(),
			valueFlag("jobs", strconv.Itoa(runtime.NumCPU()), "run up to `N` inputs at a time")),
		Action: func(c *cli.Context) error { return work(c, ops) },
	}
}

func work(c *cli.Context, ops *operands) error {
	r := valueReader{c: c}
	jobs := int(r.number("jobs", 1, remote.MaxSlots))
	network, err := networkOptions(c)
	folder, folderErr := targetFolder(c)
	err = cmp.Or(r.err, err, folderErr)
	switch {
	case !c.IsSet("connect"):
		return errors.New("a worker needs a server to find campaigns on; add --connect nats://HOST:PORT")
	case err != nil:
		return err
	case len(ops.files) != 1:
		return fmt.Errorf("fizz worker takes one target, not %d; the target's own arguments go after --", len(ops.files))
	}
	beside, err := readTargetOptions(ops.files[0])
	if err != nil {
		return err
	}
	beside.printNotes(c)
	log := status.NewLogger(c.App.ErrWriter)
	worker, err := remote.NewWorker(c.Context, executor.Command{
		Path: ops.files[0], Args: ops.rest, Folder: folder, InputName: c.String("input-name"),
		InputArgs: c.Bool("input-args"), Harness: beside.harness,
	}, jobs)
	if err != nil {
		return err
	}
	conn, err := broker.Open(c.Context, network.Options, "", log)
	if err == nil {
		log.Info("serving campaigns at " + conn.Address())
		err = worker.Serve(c.Context, conn)
		conn.Close()
	}
	if c.Err() == nil {
		return err
	}
	fmt.Fprintf(c.App.Writer, "executions  %s\n", humanize.Comma(int64(worker.Executions())))
	return nil
}
