// Package packaging has the scripts that install and pack fizz. Its tests use each result as a user would.
package packaging
