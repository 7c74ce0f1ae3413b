# Unpacks the Debian source package $1 into the current folder. It has an apt state of its own, and
# so needs neither root nor a deb-src line in the system's sources.
. /etc/os-release
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
	"Release: $VERSION_CODENAME" 'Component: main' 'Identifier: Packages' | head -n 1)
if [ -z "$mirror" ]; then
	echo "apt has no source for $VERSION_CODENAME main, so $1 cannot be fetched: run this on Debian" >&2
	exit 1
fi
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt/lists/partial"
echo "deb-src $mirror $VERSION_CODENAME main" >"$apt/sources.list"
own_apt() {
	(cd "$apt" && apt-get -qq -o Dir::Etc::SourceList="$apt/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt" "$@")
}
own_apt update
own_apt source --download-only "$1"
dpkg-source --no-copy -x "$apt"/*.dsc "$apt/unpacked"
cp -a "$apt/unpacked/." .
