# Logs, or holds constant, the calls by which a project's Perl reads the machine. See hooks.go.
package SandreproHook;

use strict;
use Cwd ();
use File::Spec ();

my $root = Cwd::abs_path($ENV{SANDREPRO_ROOT}) . '/';
my $start = Cwd::getcwd();
my $cause = $ENV{SANDREPRO_CAUSE};
my %held = map { $_ => 1 } split /\n/, $ENV{SANDREPRO_HOLD};
my $moment = 1_000_000_000;
my %logged;

sub is_held {
    for (my $depth = 0; my (undef, $file, $line, undef, undef, undef, undef, $required) = caller $depth; $depth++) {
        # What a module does as it is loaded is not the doing of the line that uses it.
        return 0 if $required;
        my $name = File::Spec->rel2abs($file, $start);
        1 while $name =~ s{/[^/]+/\.\./}{/};
        next if $file eq __FILE__ || $file =~ /^\(eval|^-e?$/ || $name !~ s/^\Q$root//;
        if (!%held && !$logged{"$name:$line"}++ && open my $log, '>>', __FILE__ =~ s{[^/]+$}{log}r) {
            syswrite $log, "$name:$line\n";
        }
        return $held{"$name:$line"};
    }
    return 0;
}

sub wrap {
    my ($name, $held) = @_;
    no strict 'refs';
    my $real = \&$name;
    *$name = sub { is_held() ? $held->(@_) : $real->(@_) };
}

if ($cause eq 'time') {
    *CORE::GLOBAL::time = sub () { is_held() ? $moment : CORE::time };
    *CORE::GLOBAL::gmtime = sub (;$) { CORE::gmtime(@_ ? $_[0] : is_held() ? $moment : CORE::time) };
    *CORE::GLOBAL::localtime = sub (;$) { CORE::localtime(@_ ? $_[0] : is_held() ? $moment : CORE::time) };
} elsif ($cause eq 'timezone') {
    *CORE::GLOBAL::localtime = sub (;$) { my $when = @_ ? $_[0] : CORE::time; is_held() ? CORE::gmtime($when) : CORE::localtime($when) };
} elsif ($cause eq 'random') {
    *CORE::GLOBAL::rand = sub (;$) { is_held() ? 0 : CORE::rand($_[0] // 1) };
} elsif ($cause eq 'fileordering') {
    *CORE::GLOBAL::readdir = sub (*) {
        no strict 'refs';
        my $folder = ref $_[0] || ref \$_[0] eq 'GLOB' ? $_[0] : \*{ $_[0] =~ /::/ ? $_[0] : caller() . "::$_[0]" };
        my $held = is_held();
        return scalar CORE::readdir($folder) unless wantarray;
        my @names = CORE::readdir($folder);
        return $held ? sort @names : @names;
    };
} elsif ($cause eq 'user_group' || $cause eq 'home') {
    *CORE::GLOBAL::getlogin = sub () { is_held() ? 'root' : CORE::getlogin };
    *CORE::GLOBAL::getpwuid = sub ($) { !is_held() ? CORE::getpwuid($_[0]) : wantarray ? ('root', 'x', 0, 0, '', '', '', '/', '/bin/sh') : 'root' };
} elsif ($cause eq 'kernel' || $cause eq 'domain_host') {
    require POSIX;
    require Sys::Hostname;
    wrap('POSIX::uname', sub { ('Linux', 'host', 1, 1, 'machine') });
    wrap('Sys::Hostname::hostname', sub { 'host' }) if $cause eq 'domain_host';
}

1;
