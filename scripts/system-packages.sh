#!/bin/sh
# Install the system packages that are missing for each need named: pip, films, tests, browsers, bench.
set -eu
python=${PYTHON:-python3}
apt="" brew=""

has() { command -v "$1" >/dev/null 2>&1; }
want() { apt="$apt $1"; brew="$brew ${2:-}"; }

for need in "$@"; do
    case $need in
    pip)
        has make || want make
        "$python" -m pip --version >/dev/null 2>&1 || want python3-pip python
        ;;
    films) # Manim's Cairo and Pango bindings are compiled when they are installed
        has c++ || want build-essential
        has pkg-config || want pkg-config pkgconf
        pkg-config --exists cairo 2>/dev/null || want libcairo2-dev cairo
        pkg-config --exists pangocairo 2>/dev/null || want libpango1.0-dev pango
        [ -f "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ||
            want python3-dev
        ;;
    tests)
        has git || want git git
        has inkscape || want inkscape inkscape
        has pandoc || want pandoc pandoc
        has pdflatex || want texlive-latex-base texlive
        has pdftotext || want poppler-utils poppler
        has rsvg-convert || want librsvg2-bin librsvg
        sh "$(dirname "$0")/find-chrome.sh" >/dev/null || want chromium google-chrome
        ;;
    browsers) # WebKitGTK needs a display, and plays video through GStreamer
        if [ "$(uname)" != Linux ]; then echo "The tests in Firefox and WebKit need Linux." >&2; exit 1; fi
        has firefox-esr || has firefox || want firefox-esr
        has Xvfb || want xvfb
        has WebKitWebDriver ||
            want "webkit2gtk-driver gstreamer1.0-libav gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-gl"
        ;;
    bench) # only the peers use these
        has ffmpeg || want ffmpeg ffmpeg
        Rscript -e 'library(glmnet)' >/dev/null 2>&1 || want r-cran-glmnet
        ;;
    esac
done
[ -n "$apt" ] || exit 0

if has apt-get; then
    echo "Installing system packages:$apt" >&2
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $apt
elif has brew; then
    echo "Installing system packages:$brew" >&2
    brew install $brew
else
    echo "Install your system's equivalents of these Debian packages, then try again:$apt" >&2
    exit 1
fi
