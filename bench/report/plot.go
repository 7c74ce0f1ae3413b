package report

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// Plot draws each tool's mean coverage against time, in the format of the path's extension.
func (r *Results) Plot(path string) error {
	const steps = 200
	g := r.grid()
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "seconds", "mean branch coverage, %"
	p.Add(plotter.NewGrid())
	for i, tool := range r.Tools {
		if len(g.tasks) == 0 {
			break
		}
		points := make(plotter.XYs, steps+1)
		for step := range points {
			seconds := r.Seconds * float64(step) / steps
			points[step] = plotter.XY{X: seconds, Y: g.coverageAt(tool, seconds)}
		}
		points[steps].Y = g.coverage(tool) // with what a tool wrote as it ended
		line, err := plotter.NewLine(points)
		if err != nil {
			return err
		}
		line.Color, line.Dashes, line.Width = plotutil.Color(i), plotutil.Dashes(i), vg.Points(2)
		p.Add(line)
		p.Legend.Add(tool, line)
	}
	return p.Save(20*vg.Centimeter, 12*vg.Centimeter, path)
}

func (g grid) coverageAt(tool string, seconds float64) float64 {
	return mean(g.perTask(tool, func(c cell) float64 {
		return mean(figures(c, func(r Run) float64 { return r.percentAt(seconds) }))
	}))
}
