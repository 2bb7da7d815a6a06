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
	// machine-id 5d1c7be0a94f4e28b36f0c8d72e1a459 c8a3f6194d0b47d7a1e25b9f03c6d87e
	// boot_id 0b6e92d4-3f7a-4c15-9e80-d2a75c41f6b3 e47d05a9-81c2-46fb-a35d-79f0b8e62c1a
	// umask 0022 0007
	// vesperquill-node42 -----w--w-
}
