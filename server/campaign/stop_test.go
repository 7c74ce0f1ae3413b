package campaign

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/search/engine"
)

func TestReasonOfSeveralJobs(t *testing.T) {
	for want, ends := range map[string][]error{
		"error_reached": {context.Canceled, errErrorReached, context.DeadlineExceeded},
		"covered":       {context.Canceled, errCovered},
		"time":          {errDepleted, context.DeadlineExceeded, context.Canceled},
		"interrupted":   {engine.ErrSpent, context.Canceled},
		"executions":    {errDepleted, engine.ErrSpent},
	} {
		got, err := reasonFor(ends)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err := reasonFor([]error{errErrorReached, io.ErrShortWrite})
	require.ErrorIs(t, err, io.ErrShortWrite)
}

func TestConfirmingOutlastsTheSearch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		search, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		confirming, stop := outlast(search, time.Second)
		defer stop()
		<-confirming.Done()
		require.Equal(t, time.Minute+time.Second, time.Since(start))
	})
}
