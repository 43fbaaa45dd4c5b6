<volume name="bar"><materialref ref="plastic"/><solidref ref="bar"/></volume>
