package variations_test

import (
	"fmt"

	"github.com/sandrepro/sandrepro/variations"
)

func Example() {
	plan := variations.NewPlan(variations.Request{
		Vary:  []string{variations.DomainHost, variations.Umask},
		Given: variations.Given{Name: "forge"},
	})
	for _, canary := range plan.Canaries() {
		fmt.Println(canary.Field, canary.First, canary.Second)
	}
	// This build differs from the first in its host and domain alone.
	setting := plan.Values(variations.DomainHost).Setting(nil)
	fmt.Println(setting.Policy.Name, *setting.Policy.Umask)
	// Output:
	// nodename forge vesperquill-node42
	// domainname fennwick.test ostrander-quay.example
	// umask 0022 0007
	// vesperquill-node42 -----w--w-
}
