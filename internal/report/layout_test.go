package report

import (
	"slices"
	"testing"
)

func TestClipKeepsEachCharacterWhole(t *testing.T) {
	for _, c := range []struct{ text, clipped string }{
		{"一二三四", "一二三四"},
		{"一二三四五", "一二..."},
		{"一二 三四", "一二 ..."},
		{"a👍🏽🇯🇵⚠️🇯🇵 b", "a👍🏽🇯🇵..."},
		{"abcdefge\u0301", "abcdefge\u0301"},
	} {
		if got := clip(c.text, 8); got != c.clipped {
			t.Errorf("clipped to %q, want %q", got, c.clipped)
		}
	}
}

func TestColumnsAreAlignedInCells(t *testing.T) {
	got := align([][]string{{"一二", "x"}, {"abc", "y"}}, 80)
	if want := []string{"一二  x\n", "abc   y\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapCountsCellsAndBreaksNoWord(t *testing.T) {
	if got, want := Wrap("一二 三四 a-long-name\x1b b", " ", 8), " 一二\n 三四\n a-long-name\n b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
