package status

import (
	"fmt"
	"io"
	"math"
	"unicode"
	"unicode/utf16"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"fizz/server/results/output"
)

func locked(w io.Writer) zapcore.WriteSyncer { return zapcore.Lock(zapcore.AddSync(w)) }

// filter changes each entry of a log, which zap writes in one piece.
type filter struct {
	to     io.Writer
	change func(string) string
}

func (f filter) Write(entry []byte) (int, error) {
	_, err := io.WriteString(f.to, f.change(string(entry)))
	return len(entry), err
}

// NewLogger returns a logger that writes lines for people.
func NewLogger(w io.Writer) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		LevelKey: "level", MessageKey: "message", ConsoleSeparator: ": ",
		EncodeLevel: encodeLevel, EncodeDuration: zapcore.StringDurationEncoder,
	})
	return zap.New(zapcore.NewCore(encoder, locked(filter{w, CleanLines}), zap.InfoLevel))
}

// encodeLevel spells levels as compilers do.
func encodeLevel(level zapcore.Level, to zapcore.PrimitiveArrayEncoder) {
	switch level {
	case zap.InfoLevel:
		to.AppendString("note")
	case zap.WarnLevel:
		to.AppendString("warning")
	default:
		to.AppendString(level.String())
	}
}

func newJSONLogger(w io.Writer) *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	return zap.New(zapcore.NewCore(zapcore.NewJSONEncoder(config), locked(filter{w, escapeJSON}), zap.InfoLevel))
}

// escapeJSON escapes the control characters beyond ASCII, which JSON allows and terminals obey.
func escapeJSON(entry string) string {
	var out []byte
	for _, r := range entry {
		if r == '\n' || unicode.IsGraphic(r) {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

func progressFields(s *output.Summary, rate float64) []zap.Field {
	return []zap.Field{
		zap.Float64("seconds", s.Seconds), zap.Uint64("executions", s.Executions), zap.Float64("rate", math.Round(rate)),
		zap.Int("branches_covered", s.Coverage.BranchesCovered), zap.Int("branches", s.Coverage.Branches),
		zap.Int("tests", s.Tests), zap.Int("corpus", s.Corpus), zap.Int("findings", len(s.Findings)),
		zap.Int("new_findings", failing(s)), zap.Int("hangs", len(s.Hangs)), zap.Int("memory_overruns", len(s.MemoryOverruns)),
		zap.Float64("last_gain_seconds", s.LastGain), zap.Float64("stability", s.Stability),
		zap.String("working", s.Working), zap.Int("workers", s.Workers), zap.Int("members", s.Members),
	}
}

func findingFields(f *output.Finding, input string) []zap.Field {
	return []zap.Field{
		zap.String("name", f.Name), zap.String("kind", f.Kind), zap.String("signal", f.Signal),
		zap.String("detail", f.Detail), zap.String("location", f.Location), zap.Bool("known", f.Known),
		zap.Float64("seconds", f.Seconds), zap.String("input", input), zap.String("replay", f.Replay),
	}
}
