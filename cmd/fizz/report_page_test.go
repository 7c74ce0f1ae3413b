package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const libraryPage = "read/report.html"

// worksInABrowser uses the page of the folder read as a maintainer would.
func worksInABrowser(t *testing.T) {
	b := startBrowser(t)
	for _, check := range []func(*testing.T, *browser){checkOverview, checkSearch, checkLinks, checkKeyboard, checkNarrowWindow} {
		b.open(libraryPage, "")
		check(t, b)
	}
	require.Empty(t, b.problems)
}

func checkOverview(t *testing.T, b *browser) {
	require.Equal(t, "read_fuzzer · fizz report", b.eval("document.title"))
	require.Equal(t, 0.0, b.eval(`document.querySelectorAll("#listing p").length`), "no file is drawn yet")
	for i, want := range []string{
		`(?s)6 lines.*notes->flags & NOTES_MIRROR never true: always 0.*harness never sets: have it call notes_set_mirror`,
		`(?s)4 lines.*stored == notes_crc\(data, size\) never true: closest \d+ == 0x8.*checksum`,
		`(?s)3 lines.*strcmp\(word, "ti"\) == 0 never true.*dictionary word.*"ti"`,
		`(?s)2 lines.*rest > 1 never true: closest 1.*A seed`,
	} {
		require.Regexp(t, want, b.text(fmt.Sprintf("#missed li:nth-child(%d)", i+1)))
	}
	require.Contains(t, b.text("#missed"), "test 2 of 2 in IS_OCTAVE(data[2]) never true")
	require.Regexp(t, `mirror.*Behind notes->flags & NOTES_MIRROR, which was never true`, b.text("#unentered"))
	require.Regexp(t, `notes_spreadutil/common.c:\d+\d+No code that was built with fizz calls`, b.text("#unentered"))

	require.Equal(t, []any{"Library", "./", "util/", "Harness", "fuzz/"}, b.column("#folders tbody tr > :first-child"))
	const names = "#files tbody:first-of-type td.name"
	require.Equal(t, []any{"read.c", "util/common.c", "notes.h"}, b.column(names), "most missed lines first")
	b.eval(element("#files th.name button") + ".click()")
	require.Equal(t, []any{"notes.h", "read.c", "util/common.c"}, b.column(names))
	b.eval(element("#files th.name button") + ".click()")
	require.Equal(t, []any{"util/common.c", "read.c", "notes.h"}, b.column(names))
}

func checkSearch(t *testing.T, b *browser) {
	b.press("/", "R", "e", "a", "d", "_")
	require.ElementsMatch(t, []any{"read_rests", "read_title", "read_signed"}, b.column("#matches code"))
	b.press("s")
	b.navigate(func() { b.press("Enter") })
	require.Contains(t, b.text(".chosen"), "static void read_signed(")
	require.Contains(t, b.text("#panel"), "Behind stored == notes_crc")

	b.press("/", "c", "o", "m")
	b.navigate(func() { b.press("Enter") })
	require.Equal(t, "util/common.c", b.text("#file-name"))
}

func checkLinks(t *testing.T, b *browser) {
	b.eval(element("#unentered") + ".scrollIntoView()")
	top := b.eval("scrollY")
	require.NotZero(t, top)
	b.follow("#unentered .why a")
	first := b.text(".chosen")
	require.Contains(t, first, "NOTES_MIRROR")
	b.follow("#panel dd a")
	require.Contains(t, b.text(".chosen"), "void notes_set_mirror(")
	b.back()
	require.Equal(t, first, b.text(".chosen"))
	b.back()
	require.Equal(t, []any{false, top}, b.eval("["+element("#overview")+".hidden, scrollY]"))

	t.Log("a link to the second condition of a line survives a reload")
	b.open(libraryPage, fmt.Sprintf("/read.c:%d:2", lineOf(t, "src/read.c", "IS_OCTAVE(data")))
	b.load("Page.reload")
	require.Equal(t, "test 2 of 2 in IS_OCTAVE(data[2])", b.text("#panel h3"))
	require.Equal(t, true, b.showsChosenLine())

	b.open(libraryPage, "/no such file.c:3")
	require.Equal(t, false, b.eval(element("#overview")+".hidden"))
}

func checkKeyboard(t *testing.T, b *browser) {
	const mostTabs = 20
	onBlocker := `document.activeElement.matches("#missed .condition")`
	for i := 0; i < mostTabs && b.eval(onBlocker) == false; i++ {
		b.press("Tab")
	}
	b.navigate(func() { b.press("Enter") })
	require.Equal(t, "notes->flags & NOTES_MIRROR", b.text("#panel h3"))
	b.press("n")
	require.True(t, strings.HasPrefix(b.text("#panel h3").(string), "stored =="))
	b.press("n")
	require.Equal(t, []any{`strcmp(word, "ti") == 0`}, b.column("#panel h3"), "the call and its test are one condition")
	b.press("p", "p", "p")
	require.Equal(t, "rest > 1", b.text("#panel h3"))
	b.press("k", "k")
	require.Equal(t, "notes.h", b.text("#file-name"), "the keys lead on into the next file")
	b.back()
	require.Equal(t, true, b.eval(onBlocker), "the focus is where it was")
}

func checkNarrowWindow(t *testing.T, b *browser) {
	const fits = `[document.documentElement, ...document.querySelectorAll(".card, #listing, #panel")].every(e => e.scrollWidth <= e.clientWidth)`
	const background = "getComputedStyle(document.body).backgroundColor"
	light := b.eval(background)
	b.call("Emulation.setDeviceMetricsOverride", "width", 400, "height", 600, "deviceScaleFactor", 1, "mobile", false)
	b.call("Emulation.setEmulatedMedia", "features", []any{map[string]string{"name": "prefers-color-scheme", "value": "dark"}})
	require.NotEqual(t, light, b.eval(background))
	require.Equal(t, true, b.eval(fits))
	b.follow("#missed li a")
	for range 8 {
		require.Equal(t, []any{true, true}, []any{b.eval(fits), b.showsChosenLine()}, b.text(".chosen"))
		b.press("j")
	}
	b.eval(element("#theme") + ".click()")
	require.Equal(t, light, b.eval(background))
}
