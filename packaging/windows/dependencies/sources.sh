#!/usr/bin/env bash
# Usage: sources.sh FOLDER
# Unpacks the distribution's sources of Lua, SQLite, Jansson and cmocka there. The system may list no
# sources, so apt gets a list and a state of its own, made from where the system's packages come from.
set -euo pipefail
mkdir -p "$1/lists/partial"
cd "$1"

# shellcheck source=/dev/null
distribution=$(source /etc/os-release && echo "${ID^}")
# shellcheck disable=SC2016 # apt fills these in
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
  'Identifier: Packages' "Origin: $distribution" | sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
  -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update

for package in lua5.4 sqlite3 jansson cmocka; do
  rm -rf "$package" "$package"_*
  "${apt[@]}" source --download-only "$package"
  dpkg-source --no-check --extract "$package"_*.dsc "$package" >/dev/null
done

# SQLite is compiled as one file, which its own tools put together on this machine.
mkdir sqlite3/whole
make --silent --directory sqlite3/whole --file ../main.mk TOP=.. BCC=cc sqlite3.c >/dev/null
