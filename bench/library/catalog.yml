# The subjects of `make bench-libraries`; catalog.go explains the fields. Those that take longest to
# build come first, so that several cores finish together.

- name: sqlite
  package: sqlite3
  configure: make -f Makefile.linux-gcc TOP=. BCC=cc sqlite3.c
  # The limits keep a statement from filling the memory, and no run writes a temporary file.
  flags: >-
    -I. -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_RANDOMNESS -DSQLITE_TEMP_STORE=3
    -DSQLITE_MAX_MEMORY=25000000 -DSQLITE_PRINTF_PRECISION_LIMIT=1048576 -DSQLITE_MAX_PAGE_COUNT=16384
  sources: sqlite3.c
  entry: test/ossfuzz.c
  # The first three blocks of SQL in the first test script on each topic, and the keywords.
  inputs: |
    awk 'FNR == 1 { blocks = 0; name = FILENAME; sub(".*/", "", name) }
         /^ *}/ { inside = 0 }
         inside { print > ("seeds/" name) }
         /^do_execsql_test .*{ *$/ { inside = ++blocks <= 3 }' "$source"/test/*[a-z]1.test
    grep -oP '^ *\{ \K"[A-Z_]+"' "$source/tool/mkkeywordhash.c" >dictionary

- &libxml2
  name: libxml2
  package: libxml2
  configure: >-
    ./configure --without-http --without-ftp --without-modules --without-threads --without-python
    --without-zlib --without-lzma --without-icu --disable-dependency-tracking
  # The macro takes the clock out of the hash function.
  flags: -I. -Iinclude -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  sources: >-
    HTMLparser.c HTMLtree.c SAX.c SAX2.c buf.c c14n.c catalog.c chvalid.c debugXML.c dict.c encoding.c
    entities.c error.c globals.c hash.c list.c parser.c parserInternals.c pattern.c relaxng.c schematron.c
    threads.c tree.c uri.c valid.c xinclude.c xlink.c xmlIO.c xmlmemory.c xmlreader.c xmlregexp.c xmlsave.c
    xmlschemas.c xmlschemastypes.c xmlstring.c xmlunicode.c xmlwriter.c xpath.c xpointer.c
  entry: fuzz/xml.c fuzz/fuzz.c
  # The harness reads the parser's options, here to load DTDs and expand entities, and then a name and a
  # text, each ended by a backslash and a newline.
  inputs: |
    for file in "$source"/doc/examples/*.xml "$source"/python/tests/*.xml; do
      { printf '\6\0\0\0main.xml\\\n'; sed 's/\\/&&/g' "$file"; printf '\\\n'; } >"seeds/${file##*/}"
    done
    cp "$source/fuzz/xml.dict" dictionary

- name: jsoncpp
  package: libjsoncpp
  flags: -Iinclude
  sources: src/lib_json/json_reader.cpp src/lib_json/json_value.cpp src/lib_json/json_writer.cpp
  entry: src/test_lib_json/fuzz.cpp
  # The first four bytes are the parser's options.
  inputs: |
    for file in "$source"/test/data/*.json; do
      { printf '\0\0\0\0'; cat "$file"; } >"seeds/${file##*/}"
    done
    cp "$source/src/test_lib_json/fuzz.dict" dictionary

- name: libpng
  package: libpng1.6
  # Without messages and without writing, as in contrib/oss-fuzz/build.sh.
  configure: >-
    grep -vE 'PNG_(CONSOLE_IO|WARNINGS|SAVE_INT_32)_SUPPORTED|define PNG_(SIMPLIFIED_)?WRITE_'
    scripts/pnglibconf.h.prebuilt >pnglibconf.h
  flags: -I.
  sources: >-
    png.c pngerror.c pngget.c pngmem.c pngpread.c pngread.c pngrio.c pngrtran.c pngrutil.c pngset.c pngtrans.c
  entry: contrib/oss-fuzz/libpng_read_fuzzer.cc
  libraries: -lz
  inputs: |
    cp "$source"/contrib/pngsuite/*.png seeds
    cp "$source/contrib/oss-fuzz/png.dict" dictionary

- &lua
  name: lua
  package: lua5.4
  own: lua.c
  # Debian's luaconf.h includes a header that its own build makes.
  configure: echo '#define DEB_HOST_MULTIARCH ""' >src/lua5.4-deb-multiarch.h
  # The macro takes the clock and the addresses out of the hash function.
  flags: -Dluai_makeseed(L)=0
  sources: >-
    src/lapi.c src/lauxlib.c src/lcode.c src/lctype.c src/ldebug.c src/ldo.c src/ldump.c src/lfunc.c src/lgc.c
    src/llex.c src/lmem.c src/lobject.c src/lopcodes.c src/lparser.c src/lstate.c src/lstring.c src/ltable.c
    src/ltm.c src/lundump.c src/lvm.c src/lzio.c
  entry: lua.c
  # The examples in the manual's chapters on the language, and the tokens.
  inputs: |
    sed -e '/<h1>4 /q' -e 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' "$source/doc/manual.html" |
      awk '/<\/pre>/ { inside = 0 } inside && !/^\t|^$/ { print > ("seeds/" n) } /<pre>$/ { inside = ++n }'
    sed -n '/luaX_tokens \[\] = {/,/};/p' "$source/src/llex.c" | grep -o '"[^"]*"' | grep -v '<[a-z]' >dictionary

- <<: *lua
  name: luavm
  optional: true
  own: luavm.c
  sources: >-
    src/lapi.c src/lauxlib.c src/lcode.c src/lctype.c src/ldebug.c src/ldo.c src/ldump.c src/lfunc.c src/lgc.c
    src/llex.c src/lmem.c src/lobject.c src/lopcodes.c src/lparser.c src/lstate.c src/lstring.c src/ltable.c
    src/ltm.c src/lundump.c src/lvm.c src/lzio.c src/lbaselib.c src/lcorolib.c src/lstrlib.c src/ltablib.c
    src/lutf8lib.c
  entry: luavm.c

- name: libpcap
  package: libpcap
  own: no_lookups.c
  # No way to capture is compiled in. Netfilter has no option of its own.
  configure: |
    ./configure --with-pcap=null --disable-remote --disable-usb --disable-netmap --disable-bluetooth \
      --disable-dbus --disable-rdma --without-libnl --without-dpdk
    sed -i '/define PCAP_SUPPORT_NETFILTER/d' config.h
    make grammar.c scanner.c
  flags: -I. -DHAVE_CONFIG_H -DBUILDING_PCAP
  sources: >-
    bpf_dump.c bpf_filter.c bpf_image.c etherent.c fmtutils.c gencode.c grammar.c missing/strlcat.c
    missing/strlcpy.c nametoaddr.c optimize.c pcap-common.c pcap-null.c pcap-usb-linux-common.c pcap-util.c
    pcap.c savefile.c scanner.c sf-pcap.c sf-pcapng.c
  entry: testprogs/fuzz/fuzz_filter.c no_lookups.c
  # The examples in the manual, and the keywords. An input's last byte is the type of link: 1 is Ethernet.
  inputs: |
    sed -n '/^.SH EXAMPLES/,$ { s/\\f[BP]//g; s/\\-/-/g; s/\\\\/\\/g; p; }' "$source/pcap-filter.manmisc.in" |
      awk '/^\.fi/ { inside = 0 } inside && !/^\./ { printf "%s\1", $0 > ("seeds/" NR) } /^\.nf/ { inside = 1 }'
    grep -oP '^[a-z][a-z0-9|-]*(?=\s+(return|\{))' "$source/scanner.l" | tr '|' '\n' | sed 's/.*/"&"/' >dictionary

- <<: *libxml2
  name: xmllint
  program: true
  entry: xmllint.c
  inputs: |
    cp "$source"/doc/examples/*.xml seeds
    cp "$source"/python/tests/*.xml seeds
    cp "$source/fuzz/xml.dict" dictionary

- name: giftext
  package: giflib
  program: true
  sources: dgif_lib.c getarg.c gif_err.c gifalloc.c openbsd-reallocarray.c qprintf.c
  entry: giftext.c
  inputs: cp "$source"/pic/*.gif seeds

# These have neither seeds nor a dictionary, and so show how far a search gets from nothing. Their headers
# are copied, since clang leaves system headers out of coverage.
- &stb
  name: stb_image
  optional: true
  own: stb_image.c stb_truetype.c stb_vorbis.c
  configure: cp -r /usr/include/stb .
  flags: -I.
  entry: stb_image.c

- {<<: *stb, name: stb_truetype, entry: stb_truetype.c}
- {<<: *stb, name: stb_vorbis, entry: stb_vorbis.c}
